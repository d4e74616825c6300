//go:build e2e

package e2e

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/onsi/gomega"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/e2e/fixtures/staleretry"
	"example.com/testdata/e2e/harness"
)

var staleRetries = map[string]fixture{
	"ReadOnce":          func(c *contest) error { return staleretry.ReadOnce(c.t.Context(), c.api, contested) },
	"CallersObject":     func(c *contest) error { return staleretry.CallersObject(c.t.Context(), c.Clientset, c.original) },
	"InLoop":            func(c *contest) error { return staleretry.InLoop(c.t.Context(), c.Client, c.original) },
	"IfChanged":         func(c *contest) error { return staleretry.IfChanged(c.t.Context(), c.Client, c.key()) },
	"ReadBeforeLoop":    func(c *contest) error { return staleretry.ReadBeforeLoop(c.t.Context(), c.api, contested) },
	"DropsRead":         func(c *contest) error { return staleretry.DropsRead(c.t.Context(), c.api, c.original) },
	"LosesName":         func(c *contest) error { return staleretry.LosesName(c.t.Context(), c.api, c.original) },
	"LockedPatch":       func(c *contest) error { return staleretry.LockedPatch(c.t.Context(), c.Client, c.key()) },
	"ReadBeforeLabel":   byName(staleretry.ReadBeforeLabel),
	"Recurses":          func(c *contest) error { return staleretry.Recurses(c.t.Context(), c.api, c.original, 3) },
	"SparesMissing":     func(c *contest) error { return staleretry.SparesMissing(c.t.Context(), c.Client, c.original) },
	"KeepsStored":       byName(staleretry.KeepsStored),
	"IgnoresMissing":    byName(staleretry.IgnoresMissing),
	"InBranch":          byName(staleretry.InBranch),
	"DropsAssignedRead": func(c *contest) error { return staleretry.DropsAssignedRead(c.t.Context(), c.api, c.original) },
	"ShadowsRead":       func(c *contest) error { return staleretry.ShadowsRead(c.t.Context(), c.api, c.original) },
	"Patient":           func(c *contest) error { return staleretry.Patient(c.t.Context(), c.api, contested) },
}

func TestStaleRetryOneConflict(t *testing.T) {
	each(t, staleRetries, func(c *contest, run fixture) {
		c.rivalWins(1)
		if err := run(c); harness.Fixed() {
			c.keepsBoth(err)
			assert.Equal(c.t, 2, c.Writes())
		} else {
			assert.Error(c.t, err)
			c.holds(onlyTheirs)
		}
	})
}

func TestStaleRetryPermanentConflict(t *testing.T) {
	each(t, staleRetries, func(c *contest, run fixture) {
		c.rivalWins(always)
		if err := run(c); harness.Fixed() {
			c.endsInConflict(err)
		} else {
			assert.Error(c.t, err)
		}
	})
}

func TestStaleRetrySparesNamesake(t *testing.T) {
	for _, name := range []string{"CallersObject", "InLoop"} {
		c := newContest(t)
		uid := c.original.UID
		c.rivalRecreates()
		err := staleRetries[name](c)
		assert.Error(t, err, name)
		if harness.Fixed() {
			assert.ErrorContains(t, err, "deleted and created again", name)
		}
		assert.Equal(t, uid, c.original.UID, name)
		c.holds(nil)
	}
}

func TestStaleRetryInPoll(t *testing.T) {
	each(t, map[string]fixture{
		"ListedItem":     func(c *contest) error { return staleretry.ListedItem(c.t.Context(), c.api) },
		"ReadBeforePoll": byName(staleretry.ReadBeforePoll),
	}, func(c *contest, run fixture) {
		c.rivalWins(1)
		if err := run(c); harness.Fixed() {
			c.keepsBoth(err)
		} else {
			assert.Error(c.t, err)
		}
	})
}

func TestStaleRetryWithoutResult(t *testing.T) {
	c := newContest(t)
	c.rivalWins(1)
	staleretry.OnlyLogs(t.Context(), c.Client, c.key(), func(cm *corev1.ConfigMap) { metav1.SetMetaDataLabel(&cm.ObjectMeta, "ours", "set") })
	assert.Equal(t, harness.Fixed(), c.stored().Labels["ours"] == "set")
	c.holds(onlyTheirs)
}

func TestStaleRetryOfUnstructured(t *testing.T) {
	c, u := newContest(t), &unstructured.Unstructured{}
	u.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ConfigMap"))
	require.NoError(t, c.Direct.Client.Get(t.Context(), c.key(), u))
	c.rivalWins(1)
	err := staleretry.Untyped(t.Context(), c.Client, u)
	assert.Equal(t, harness.Fixed(), err == nil, err)
	assert.Equal(t, harness.Fixed(), c.stored().Labels["ours"] == "set")
	c.holds(onlyTheirs)
}

func TestStaleRetrySkipsWorkBehindGuard(t *testing.T) {
	c, done := newContest(t), false
	c.rivalWins(1)
	if err := staleretry.GuardBeforeWork(t.Context(), c.api, c.original, &done); harness.Fixed() {
		assert.ErrorContains(t, err, "no longer applies")
	} else {
		c.endsInConflict(err)
	}
	assert.False(t, done)
	c.holds(onlyTheirs)
}

func TestStaleRetryOfLiteral(t *testing.T) {
	c := newContest(t)
	c.rivalWins(1)
	assert.NoError(t, staleretry.Literal(t.Context(), c.api, contested))
	assert.Contains(t, c.stored().BinaryData, "ours")
	if harness.Fixed() {
		c.holds(onlyTheirs)
	} else {
		c.holds(nil)
	}
}

func TestStaleRetryOfReplacement(t *testing.T) {
	c := newContest(t)
	c.rivalWins(1)
	wanted := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: contested}, Data: onlyOurs}
	if err := staleretry.Replaces(t.Context(), c.api, wanted); harness.Fixed() {
		assert.NoError(t, err)
		c.holds(onlyOurs)
	} else {
		c.endsInConflict(err)
	}
}

func TestStaleRetryLeavesResultWithCaller(t *testing.T) {
	c := newContest(t)
	c.rivalWins(1)
	err := staleRetries["InLoop"](c)
	assert.Equal(t, harness.Fixed(), err == nil, err)
	assert.Equal(t, harness.Fixed(), c.original.ResourceVersion == c.stored().ResourceVersion)
}

func TestStaleRetryRepeatsGuard(t *testing.T) {
	each(t, map[string]fixture{
		"UnlessTaken":    func(c *contest) error { return staleretry.UnlessTaken(c.t.Context(), c.api, c.original) },
		"GuardsOriginal": func(c *contest) error { return staleretry.GuardsOriginal(c.t.Context(), c.api, c.original) },
		"GuardsItem":     func(c *contest) error { return staleretry.GuardsItem(c.t.Context(), c.api) },
	}, func(c *contest, run fixture) {
		c.rivalWins(1)
		if err := run(c); harness.Fixed() {
			assert.NoError(c.t, err)
		} else {
			c.endsInConflict(err)
		}
		c.holds(onlyTheirs)
	})
}

func TestStaleRetryTakesValueFromNewRead(t *testing.T) {
	c := newContest(t)
	c.rivalWins(1)
	if err := staleretry.ReadsOriginal(t.Context(), c.api, c.original); harness.Fixed() {
		assert.NoError(t, err)
		assert.Equal(t, "after 1", c.stored().Annotations["ours"])
	} else {
		c.endsInConflict(err)
	}
	assert.Empty(t, c.original.Data)
	c.holds(onlyTheirs)
}

func TestStaleRetryFailedRead(t *testing.T) {
	for name, run := range staleRetries {
		c := newContest(t)
		c.rivalWins(1)
		failed := false
		c.Intercept(func(req *http.Request) *apierrors.StatusError {
			if req.Method != http.MethodGet || c.Writes() == 0 || failed {
				return nil
			}
			failed = true
			return apierrors.NewServiceUnavailable("restarting")
		})
		if err := run(c); harness.Fixed() && (name == "Patient" || name == "SparesMissing") {
			c.keepsBoth(err)
		} else {
			assert.Error(t, err, name)
			c.holds(onlyTheirs)
		}
	}
}

func TestStaleRetryInEventually(t *testing.T) {
	gomega.RegisterTestingT(t)
	for _, test := range []struct {
		contestedWrite int
		run            func(context.Context, client.Client, client.ObjectKey)
	}{
		{1, staleretry.ReadBeforeEventually},
		{1, staleretry.AssertedBeforeEventually},
		{1, staleretry.EventuallyTrue},
		{2, staleretry.WrittenBeforeEventually},
		{2, staleretry.WrittenBeforeAssertion},
	} {
		c := newContest(t)
		c.BeforeWrite(func(write int) {
			if write == test.contestedWrite {
				cm := c.stored()
				cm.Data = onlyTheirs
				_, err := c.direct().Update(t.Context(), cm, metav1.UpdateOptions{})
				assert.NoError(t, err)
			}
		})
		err := gomega.InterceptGomegaFailure(func() { test.run(t.Context(), c.Client, c.key()) })
		assert.Equal(t, harness.Fixed(), err == nil, err)
		_, written := c.stored().BinaryData["ours"]
		assert.Equal(t, harness.Fixed(), written)
		c.holds(onlyTheirs)
	}
}

const widgets = `{
	"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "widgets.retry.example.com"},
	"spec": {
		"group": "retry.example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
		"versions": [{
			"name": "v1", "served": true, "storage": true, "subresources": {"status": {}},
			"schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}
		}]
	}
}`

func TestStaleRetryOfStatus(t *testing.T) {
	c, definition := newContest(t), &unstructured.Unstructured{}
	require.NoError(t, definition.UnmarshalJSON([]byte(widgets)))
	require.NoError(t, client.IgnoreAlreadyExists(c.Direct.Client.Create(t.Context(), definition)))
	version := schema.GroupVersion{Group: "retry.example.com", Version: "v1"}
	for _, scheme := range []*runtime.Scheme{c.Client.Scheme(), c.Direct.Client.Scheme()} {
		scheme.AddKnownTypes(version, &staleretry.Widget{})
		metav1.AddToGroupVersion(scheme, version)
	}
	stored := &staleretry.Widget{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: contested}}
	require.Eventually(t, func() bool { return c.Direct.Client.Create(t.Context(), stored) == nil }, 30*time.Second, 50*time.Millisecond)
	ours := stored.DeepCopyObject().(*staleretry.Widget)
	ours.Status.Phase, stored.Labels = "Ready", onlyTheirs
	require.NoError(t, c.Direct.Client.Update(t.Context(), stored))

	err := staleretry.SaveStatus(t.Context(), c.Client, ours)
	assert.Equal(t, harness.Fixed(), err == nil, err)
	require.NoError(t, c.Direct.Client.Get(t.Context(), c.key(), stored))
	assert.Equal(t, harness.Fixed(), stored.Status.Phase == "Ready")
	assert.Equal(t, onlyTheirs, stored.Labels)
}

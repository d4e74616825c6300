package fix

import (
	"reflect"
	"testing"
	"time"

	"github.com/onsi/gomega"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
)

func runFlagIsTested(t *testing.T) (ctrl.Result, error) {
	return flagIsTested(t.Context(), ctrl.Request{})
}

func TestFlag(t *testing.T) {
	res, err := runFlagIsTested(t)
	assert.Error(t, err)
	assert.True(t, res.Requeue)
}

func TestDelay(t *testing.T) {
	res, err := delayIsTested(t.Context(), ctrl.Request{})
	require.ErrorIs(t, err, errNotReady)
	assert.Equal(t, time.Hour, res.RequeueAfter)
}

func TestDelayInTable(t *testing.T) {
	type row struct {
		want    ctrl.Result
		wantErr bool
	}
	var plain row
	for _, tt := range []row{
		{want: plain.want},
		{ctrl.Result{RequeueAfter: time.Minute}, true},
	} {
		got, err := delayIsInTable(t.Context(), ctrl.Request{})
		if (err != nil) != tt.wantErr {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(got, tt.want) {
			t.Error(got)
		}
	}
}

var _ = func(g gomega.Gomega, t *testing.T) {
	res, err := delayIsMatched(t.Context(), ctrl.Request{})
	g.Expect(err).To(gomega.HaveOccurred())
	g.Expect(res.RequeueAfter).NotTo(gomega.BeZero())
}

func TestDelayWithoutError(t *testing.T) {
	res, err := delayIsTestedOnlyWithoutError(t.Context(), ctrl.Request{})
	require.NoError(t, err)
	assert.Equal(t, comeBack, res)

	res, err = delayIsTestedOnlyWithoutError(t.Context(), ctrl.Request{})
	gomega.NewWithT(t).Expect(err).NotTo(gomega.HaveOccurred())
	if res.RequeueAfter <= 0 {
		t.Error("no delay")
	}

	res, err = delayIsTestedOnlyWithoutError(t.Context(), ctrl.Request{})
	assert.Error(t, err, "got %v", res)
	t.Log(res)
}

func TestDelayInRowsWithoutError(t *testing.T) {
	for name, tt := range map[string]struct {
		delay   time.Duration
		failure string
	}{
		"ready":  {delay: time.Minute},
		"broken": {failure: "no registry"},
	} {
		t.Run(name, func(t *testing.T) {
			res, err := delayIsTestedOnlyWithoutError(t.Context(), ctrl.Request{})
			assert.Equal(t, tt.delay, res.RequeueAfter)
			if tt.failure != "" {
				assert.EqualError(t, err, tt.failure)
				return
			}
			assert.NoError(t, err)
			assert.True(t, res.Requeue)
		})
	}
}

func TestMissingObject(t *testing.T) {
	for _, tt := range []struct{ wantErr error }{
		{apierrors.NewNotFound(corev1.Resource("pods"), "web")},
	} {
		_, err := notFoundIsTested(t.Context(), ctrl.Request{})
		assert.Equal(t, tt.wantErr, err)
	}
}

func TestMissingSecret(t *testing.T) {
	_, err := otherNotFoundIsTested(t.Context(), ctrl.Request{})
	assert.ErrorContains(t, err, "secret not found")
}

func TestNumber(t *testing.T) {
	res, _ := numberIsTested(t.Context(), ctrl.Request{})
	assert.Equal(t, ctrl.Result{RequeueAfter: 30}, res)
}

func TestRequeue(t *testing.T) {
	if res, err := requeueAfterSleepIsTested(t.Context(), ctrl.Request{}); err != nil || !res.Requeue {
		t.Fatal(res, err)
	}
}

//go:build e2e

package e2e

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/e2e/fixtures/noopwrite"
	"example.com/testdata/e2e/harness"
)

func pausable(t *testing.T, c *harness.Cluster) *appsv1.Deployment {
	t.Helper()
	labels := map[string]string{"app": "web"}
	dep := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: "web"},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "web"}}},
			},
		},
	}
	require.NoError(t, c.Direct.Client.Create(t.Context(), dep))
	return dep
}

func TestNoopWrite(t *testing.T) {
	reported := func(dep *appsv1.Deployment) bool { return dep.Status.Replicas == 3 }
	paused := func(dep *appsv1.Deployment) bool { return dep.Spec.Paused }
	both := func(dep *appsv1.Deployment) bool { return reported(dep) && paused(dep) }
	held := func(dep *appsv1.Deployment) bool { return len(dep.Finalizers) > 0 }
	hold := func(ctx context.Context, c client.Client, dep *appsv1.Deployment) error {
		return noopwrite.Hold(ctx, c, dep)
	}
	for name, test := range map[string]struct {
		write  func(context.Context, client.Client, *appsv1.Deployment) error
		stored func(*appsv1.Deployment) bool
	}{
		"status by plain update":      {noopwrite.Report, reported},
		"spec by status update":       {noopwrite.PauseAndReport, both},
		"overwritten by reply":        {noopwrite.PauseThenReport, both},
		"base without copy":           {noopwrite.PauseWithoutCopy, paused},
		"base after change":           {noopwrite.PauseBeforeCopy, paused},
		"outside mutate":              {noopwrite.PauseOutsideMutate, paused},
		"spec alone by status update": {noopwrite.PauseByStatus, paused},
		"status by plain patch":       {noopwrite.ReportByPatch, reported},
		"base is a second name":       {noopwrite.PauseWithSecondName, paused},
		"base in the call":            {noopwrite.PauseWithCopyInPatch, paused},
		"base of any kind":            {hold, held},
		"literal outside mutate":      {noopwrite.PauseInLiteral, paused},
	} {
		t.Run(name, func(t *testing.T) {
			c := harness.New(t)
			dep := pausable(t, c)
			require.NoError(t, test.write(t.Context(), c.Client, dep))
			require.NoError(t, c.Direct.Client.Get(t.Context(), client.ObjectKeyFromObject(dep), dep))
			assert.Equal(t, harness.Fixed(), test.stored(dep), "whether the change is stored")
		})
	}
}

func TestNoopWriteOfAClientset(t *testing.T) {
	c := harness.New(t)
	dep, api := pausable(t, c), c.Clientset.AppsV1().Deployments(c.Namespace)
	require.NoError(t, noopwrite.ReportTyped(t.Context(), api, dep))
	require.NoError(t, c.Direct.Client.Get(t.Context(), client.ObjectKeyFromObject(dep), dep))
	require.NoError(t, noopwrite.PauseTyped(t.Context(), api, dep))

	stored, err := api.Get(t.Context(), dep.Name, metav1.GetOptions{})
	require.NoError(t, err)
	assert.Equal(t, harness.Fixed(), stored.Status.Replicas == 3, "whether the status is stored")
	assert.Equal(t, harness.Fixed(), stored.Spec.Paused, "whether the spec is stored")
}

// TestStatusWriteAndMetadata holds what noopwrite knows of metadata against the server.
func TestStatusWriteAndMetadata(t *testing.T) {
	c := harness.New(t)
	dep := pausable(t, c)
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: "web"}, Spec: dep.Spec.Template.Spec}
	require.NoError(t, c.Direct.Client.Create(t.Context(), pod))
	for _, obj := range []client.Object{dep, pod} {
		obj.SetLabels(map[string]string{"seen": "true"})
		obj.SetAnnotations(map[string]string{"seen": "true"})
		obj.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "owner", UID: "1"}})
		require.NoError(t, c.Direct.Client.Status().Update(t.Context(), obj))
		assert.Contains(t, obj.GetAnnotations(), "seen")
	}
	assert.Empty(t, dep.Labels)
	assert.NotEmpty(t, dep.OwnerReferences)
	assert.NotEmpty(t, pod.Labels)
	assert.Empty(t, pod.OwnerReferences)
}

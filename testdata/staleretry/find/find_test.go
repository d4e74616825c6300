package find

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestFilesAreChecked(t *testing.T) {
	var (
		c   client.Client
		pod *corev1.Pod
	)
	t.Run("set up", func(*testing.T) { pod = &corev1.Pod{} })
	t.Run("update", func(t *testing.T) {
		err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
			return c.Update(t.Context(), pod) // want `.pod. is sent again`
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

func expectConflicts(t *testing.T, c client.Client, stale *corev1.Pod) {
	if err := c.Update(t.Context(), stale); !apierrors.IsConflict(err) {
		t.Fatal(err)
	}
	if err := c.Status().Update(t.Context(), stale); !apierrors.IsConflict(err) {
		t.Fatal(err)
	}
}

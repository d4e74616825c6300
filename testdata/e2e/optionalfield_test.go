//go:build e2e

package e2e

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/e2e/fixtures/optionalfield"
	"example.com/testdata/e2e/harness"
)

func bareSecret(t *testing.T, c *harness.Cluster) client.ObjectKey {
	t.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: "bare"}}
	require.NoError(t, c.Direct.Client.Create(t.Context(), secret))
	return client.ObjectKeyFromObject(secret)
}

func TestOptionalFieldFirstLabelIsStored(t *testing.T) {
	for name, adopt := range map[string]func(context.Context, client.Client, client.ObjectKey) error{
		"Field":      optionalfield.Adopt,
		"Getter":     optionalfield.AdoptByGetter,
		"SecondName": optionalfield.AdoptBySecondName,
		"SetBack":    optionalfield.AdoptAndSetBack,
		"Helper":     optionalfield.AdoptInHelper,
	} {
		t.Run(name, func(t *testing.T) {
			harness.CrashesUntilFixed(t, "assignment to entry in nil map", func(t *testing.T) {
				c := harness.New(t)
				key := bareSecret(t, c)

				require.NoError(t, adopt(t.Context(), c.Client, key))

				var stored corev1.Secret
				require.NoError(t, c.Direct.Client.Get(t.Context(), key, &stored))
				assert.Equal(t, map[string]string{"adopted": "true"}, stored.Labels)
			})
		})
	}
}

func barePod(t *testing.T, c *harness.Cluster, name string, owners ...metav1.OwnerReference) client.ObjectKey {
	t.Helper()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: name, OwnerReferences: owners},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "web"}}},
	}
	require.NoError(t, c.Direct.Client.Create(t.Context(), pod))
	return client.ObjectKeyFromObject(pod)
}

func TestOptionalFieldPodWithoutItsParts(t *testing.T) {
	for name, check := range map[string]func(*testing.T, *harness.Cluster, client.ObjectKey){
		"NumberIsZero": func(t *testing.T, c *harness.Cluster, key client.ObjectKey) {
			seconds, err := optionalfield.Deadline(t.Context(), c.Client, key)
			require.NoError(t, err)
			assert.Zero(t, seconds)
		},
		"TestHolds": func(t *testing.T, c *harness.Cluster, key client.ObjectKey) {
			unowned, err := optionalfield.IsUnowned(t.Context(), c.Client, key)
			require.NoError(t, err)
			assert.True(t, unowned)
		},
		"ResultIsZero": func(t *testing.T, c *harness.Cluster, key client.ObjectKey) {
			assert.Empty(t, optionalfield.FirstOwner(t.Context(), c.Client, key))
		},
		"PartIsAdded": func(t *testing.T, c *harness.Cluster, key client.ObjectKey) {
			require.NoError(t, optionalfield.Clone(t.Context(), c.Client, key))
			var clone corev1.Pod
			require.NoError(t, c.Direct.Client.Get(t.Context(), client.ObjectKey{Namespace: c.Namespace, Name: "clone"}, &clone))
			assert.Equal(t, &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{}}, clone.Spec.Affinity)
		},
		"PartStaysAbsent": func(t *testing.T, c *harness.Cluster, key client.ObjectKey) {
			assert.NoError(t, optionalfield.Free(t.Context(), c.Client, key), "the server refuses a new affinity")
		},
		"ItemIsSkipped": func(t *testing.T, c *harness.Cluster, _ client.ObjectKey) {
			barePod(t, c, "owned", metav1.OwnerReference{APIVersion: "v1", Kind: "ConfigMap", Name: "owner", UID: "1"})
			names, err := optionalfield.Owners(t.Context(), c.Client, c.Namespace)
			require.NoError(t, err)
			assert.Equal(t, []string{"owner"}, names)
		},
	} {
		t.Run(name, func(t *testing.T) {
			harness.CrashesUntilFixed(t, "runtime error", func(t *testing.T) {
				c := harness.New(t)
				check(t, c, barePod(t, c, "bare"))
			})
		})
	}
}

func TestOptionalFieldObjectWithoutController(t *testing.T) {
	harness.CrashesUntilFixed(t, "nil pointer dereference", func(t *testing.T) {
		c := harness.New(t)

		ofJob, err := optionalfield.OfJob(t.Context(), c.Client, bareSecret(t, c))

		require.NoError(t, err)
		assert.False(t, ofJob)
	})
}

func TestOptionalFieldEmptyListIsAnError(t *testing.T) {
	harness.CrashesUntilFixed(t, "index out of range [0] with length 0", func(t *testing.T) {
		c := harness.New(t)

		_, err := optionalfield.Leader(t.Context(), c.Client, c.Namespace)

		assert.EqualError(t, err, "pods.Items is empty")
	})
}

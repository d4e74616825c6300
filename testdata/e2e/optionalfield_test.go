//go:build e2e

package e2e

import (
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
	harness.CrashesUntilFixed(t, "assignment to entry in nil map", func(t *testing.T) {
		c := harness.New(t)
		key := bareSecret(t, c)

		require.NoError(t, optionalfield.Adopt(t.Context(), c.Client, key))

		var stored corev1.Secret
		require.NoError(t, c.Direct.Client.Get(t.Context(), key, &stored))
		assert.Equal(t, map[string]string{"adopted": "true"}, stored.Labels)
	})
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

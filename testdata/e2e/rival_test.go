//go:build e2e

package e2e

import (
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/e2e/harness"
)

// A contest is one ConfigMap that a fixture and a rival both write.
type contest struct {
	*harness.Cluster
	t *testing.T
	// api is for the fixture, and original is the object as it was created.
	api      typedcore.ConfigMapInterface
	original *corev1.ConfigMap
}

const (
	contested = "contested"
	always    = math.MaxInt
)

func newContest(t *testing.T) *contest {
	c := &contest{Cluster: harness.New(t), t: t}
	c.api = c.Clientset.CoreV1().ConfigMaps(c.Namespace)
	c.original = c.create()
	return c
}

func (c *contest) direct() typedcore.ConfigMapInterface {
	return c.Direct.Clientset.CoreV1().ConfigMaps(c.Namespace)
}

func (c *contest) create() *corev1.ConfigMap {
	cm, err := c.direct().Create(c.t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: contested}}, metav1.CreateOptions{})
	require.NoError(c.t, err)
	return cm
}

func (c *contest) stored() *corev1.ConfigMap {
	cm, err := c.direct().Get(c.t.Context(), contested, metav1.GetOptions{})
	require.NoError(c.t, err)
	return cm
}

// rivalWins has the rival change the object just before each of the fixture's first n writes.
func (c *contest) rivalWins(n int) {
	c.BeforeWrite(func(write int) {
		if write <= n {
			c.rivalWrites(write)
		}
	})
}

// rivalWrites has the rival store a number.
func (c *contest) rivalWrites(number int) {
	cm := c.stored()
	if cm.Data == nil {
		cm.Data = map[string]string{}
	}
	cm.Data["theirs"] = strconv.Itoa(number)
	_, err := c.direct().Update(c.t.Context(), cm, metav1.UpdateOptions{})
	require.NoError(c.t, err)
}

// rivalRecreates has the rival put a namesake in the object's place just before the fixture's first write.
func (c *contest) rivalRecreates() {
	c.BeforeWrite(func(write int) {
		if write == 1 {
			require.NoError(c.t, c.direct().Delete(c.t.Context(), contested, metav1.DeleteOptions{}))
			c.create()
		}
	})
}

// The data after one write by the rival, by the fixture, and by both.
var (
	onlyTheirs = map[string]string{"theirs": "1"}
	onlyOurs   = map[string]string{"ours": "set"}
	both       = map[string]string{"ours": "set", "theirs": "1"}
)

func (c *contest) holds(data map[string]string) {
	c.t.Helper()
	assert.Equal(c.t, data, c.stored().Data)
}

func (c *contest) key() client.ObjectKey { return client.ObjectKeyFromObject(c.original) }

// endsInConflict checks that err is a conflict and that the fixture wrote nothing.
func (c *contest) endsInConflict(err error) {
	c.t.Helper()
	assert.True(c.t, apierrors.IsConflict(err), "not a conflict: %v", err)
	assert.NotContains(c.t, c.stored().Data, "ours")
}

// keepsBoth checks that the fixture succeeded after one write by the rival, and kept that.
func (c *contest) keepsBoth(err error) {
	c.t.Helper()
	assert.NoError(c.t, err)
	c.holds(both)
}

// A fixture runs faulty code on the contested object.
type fixture func(*contest) error

// each runs a test on a new contest for each fixture.
func each(t *testing.T, fixtures map[string]fixture, test func(*contest, fixture)) {
	for name, run := range fixtures {
		t.Run(name, func(t *testing.T) { test(newContest(t), run) })
	}
}

package paired

import (
	"testing"

	"k8s.io/client-go/util/workqueue"
)

// A test that looks at the queue alone holds no fix back.
func TestSweepIsQueued(t *testing.T) {
	c := &controller{sweeps: workqueue.NewTyped[string]()}
	c.needsNoKey(nil)
	if c.sweeps.Len() != 1 {
		t.Error("no sweep is queued")
	}
}

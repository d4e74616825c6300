package systemtest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const recordedHandlers = `package pods

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typed "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
)

var core typed.CoreV1Interface

var Handlers = cache.ResourceEventHandlerFuncs{AddFunc: added, UpdateFunc: updated, DeleteFunc: deleted}

func added(obj any) {
	mark(obj.(*corev1.Pod))
	cleanUp(context.TODO(), "added")
}

func updated(_, obj any) {
	mark(obj.(*corev1.Pod)) // second caller
}

func deleted(obj any) {
	// third caller
}

func mark(pod *corev1.Pod) {
	pod.Spec.NodeName = "" // first write
	pod.Spec.Hostname = ""
	// third write
}

func cleanUp(ctx context.Context, name string) {
	time.Sleep(time.Second) // first call
	_ = core.ConfigMaps(name).Delete(ctx, name, metav1.DeleteOptions{})
	// third call
}

var _ = time.Now
`

// One finding may stand for several causes and callers. Each has an entry of its own.
func TestBaselineTellsTheCausesOfOneFindingApart(t *testing.T) {
	t.Parallel()
	w := newModule(t, tree{"pods/pods.go": recordedHandlers})
	require.Len(t, w.findings(t), 2)
	w.expect(t, 0, ctrlvet(t), "-baseline=known", "-update-baseline")

	for _, edit := range []struct{ marker, line, wantNew string }{
		{"first call", "", ""},
		{"first write", "", ""},
		{"second caller", "", ""},
		{"third call", "_ = core.Secrets(name).Delete(ctx, name, metav1.DeleteOptions{})", "Secret"},
		{"third write", `pod.Status.Reason = ""`, "Status.Reason"},
		{"third caller", "if pod, ok := obj.(*corev1.Pod); ok { mark(pod) }", "deleted"},
	} {
		var text strings.Builder
		for line := range strings.Lines(recordedHandlers) {
			if strings.HasSuffix(line, "// "+edit.marker+"\n") {
				line = edit.line + "\n"
			}
			text.WriteString(line)
		}
		w.write(t, tree{"pods/pods.go": text.String()})
		fresh := w.findings(t, "-baseline=known")
		if edit.wantNew == "" {
			assert.Empty(t, fresh, edit.marker)
		} else if assert.Len(t, fresh, 1, edit.marker) {
			assert.Contains(t, fresh[0].Message, edit.wantNew)
		}
	}
}

const recordedPanic = `package plans

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/tools/cache"
)

var Handlers = cache.ResourceEventHandlerFuncs{AddFunc: added, UpdateFunc: updated}

var limits = corev1.ResourceList{}

func added(obj any) {
	setLimits(obj.(*corev1.ConfigMap).Data)
}

func updated(_, obj any) {
	// second caller
}

func setLimits(plan map[string]string) {
	limits["cpu"] = resource.MustParse(plan["cpu"])
	// second panic
}
`

// A panic is recorded in its own function, which lies on the way of each caller in the package.
func TestBaselineEntryOfAPanicCoversItsCallersButNoOtherPanic(t *testing.T) {
	t.Parallel()
	w := newModule(t, tree{"plans/plans.go": recordedPanic})
	w.expect(t, 0, ctrlvet(t), "-baseline=known", "-update-baseline")

	text := strings.Replace(recordedPanic, "// second caller", "setLimits(obj.(*corev1.ConfigMap).Annotations)", 1)
	w.write(t, tree{"plans/plans.go": text})
	require.Len(t, w.findings(t), 1)
	assert.Empty(t, w.findings(t, "-baseline=known"))

	text = strings.Replace(text, "// second panic", `limits["memory"] = resource.MustParse(plan["memory"])`, 1)
	w.write(t, tree{"plans/plans.go": text})
	fresh := w.findings(t, "-baseline=known")
	require.Len(t, fresh, 1)
	assert.Contains(t, fresh[0].Message, "memory")
}

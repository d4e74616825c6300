package fix

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Widget is a custom resource.
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Status            WidgetStatus `json:"status"`
}

// WidgetStatus is written by the Widget's controller alone.
type WidgetStatus struct {
	Phase string `json:"phase,omitempty"`
}

// DeepCopyObject makes a Widget an API object.
func (w *Widget) DeepCopyObject() runtime.Object {
	return &Widget{TypeMeta: w.TypeMeta, ObjectMeta: *w.ObjectMeta.DeepCopy(), Status: w.Status}
}

// SaveStatus writes the status that its caller has set.
func SaveStatus(ctx context.Context, c client.Client, widget *Widget) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Status().Update(ctx, widget) // want "is sent again"
	})
}

func SaveAllOfIt(ctx context.Context, c client.Client, widget *Widget) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Update(ctx, widget) // want "is sent again"
	})
}

func SaveSharedStatus(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Status().Update(ctx, pod) // want "is sent again"
	})
}

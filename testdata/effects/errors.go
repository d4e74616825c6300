package effects

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (o *Operator) Returns(ctx context.Context, pod *corev1.Pod) error {
	if err := o.c.Update(ctx, pod); err != nil { // want "^used; logs no; tests no$"
		return fmt.Errorf("updating: %w", err)
	}
	return client.IgnoreNotFound(o.c.Delete(ctx, pod))
}

func (o *Operator) Drops(ctx context.Context, pod *corev1.Pod) error {
	err := o.c.Update(ctx, pod) // want "`Operator.Drops` may drop"
	err = nil
	return err
}

func (o *Operator) Requeues(ctx context.Context, pods []*corev1.Pod) {
	for _, pod := range pods {
		if err := o.c.Update(ctx, pod); err != nil { // want "^used; logs no; tests no$"
			o.queue.AddRateLimited(pod.Name)
			continue
		}
		o.queue.Forget(pod.Name)
	}
}

func (o *Operator) LogsAndGoesOn(ctx context.Context, pod *corev1.Pod) {
	if err := o.c.Update(ctx, pod); err != nil { // want "`o.c.Delete` may follow the new error"
		klog.ErrorS(err, "Cannot update")
	}
	o.c.Delete(ctx, pod)
}

func (o *Operator) CallerDies(ctx context.Context, pod *corev1.Pod) {
	if err := o.retried(ctx, pod); err != nil {
		klog.Fatal(err)
	}
}

func (o *Operator) retried(ctx context.Context, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return o.c.Update(ctx, pod) // want "may lead to the call of `klog.Fatal`"
	})
}

func (o *Operator) CallerTests(ctx context.Context, pod *corev1.Pod) error {
	if err := o.wrapped(ctx, pod); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

func (o *Operator) wrapped(ctx context.Context, pod *corev1.Pod) error {
	if err := o.c.Update(ctx, pod); err != nil { // want "^used; logs no; tests `Operator.CallerTests`$"
		return fmt.Errorf("updating: %w", err)
	}
	if err := o.c.Delete(ctx, pod); err != nil { // want "^used; logs no; tests no$"
		return fmt.Errorf("deleting: %v", err)
	}
	return nil
}

func (o *Operator) DeferredUndo(ctx context.Context, pod *corev1.Pod) (err error) {
	defer func() {
		if err != nil {
			o.c.Delete(ctx, pod)
		}
	}()
	return o.c.Update(ctx, pod) // want "may lead to the call of `o.c.Delete`"
}

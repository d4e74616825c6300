package fix

import (
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// This file has no golden: a fix could lose a write in each of these.

func NoChangeInSight(ctx context.Context, c client.Client, dep *appsv1.Deployment) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, dep) }) // want "is sent again"
}

func pauseAndStamp(ctx context.Context, c client.Client, dep *appsv1.Deployment) error {
	dep.Spec.Paused = true
	return callerChangesToo(ctx, c, dep)
}

func callerChangesToo(ctx context.Context, c client.Client, dep *appsv1.Deployment) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		metav1.SetMetaDataLabel(&dep.ObjectMeta, "example.com/seen", "true")
		return c.Update(ctx, dep) // want "is sent again"
	})
}

func changeCallsServer(ctx context.Context, c client.Client, key client.ObjectKey, fill func(context.Context, *corev1.Secret) error) error {
	secret := &corev1.Secret{}
	if err := c.Get(ctx, key, secret); err != nil {
		return err
	}
	if err := fill(ctx, secret); err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, secret) }) // want "is sent again"
}

func changeAfterClosure(ctx context.Context, c client.Client, key client.ObjectKey) error {
	dep := &appsv1.Deployment{}
	if err := c.Get(ctx, key, dep); err != nil {
		return err
	}
	save := func() error { return c.Update(ctx, dep) } // want "is sent again"
	dep.Spec.Paused = true
	return retry.RetryOnConflict(retry.DefaultRetry, save)
}

func changeCountsOutside(ctx context.Context, c client.Client, key client.ObjectKey, total *int32) error {
	dep := &appsv1.Deployment{}
	if err := c.Get(ctx, key, dep); err != nil {
		return err
	}
	*total += dep.Status.Replicas
	dep.Spec.MinReadySeconds = *total
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, dep) }) // want "is sent again"
}

func operandChangesMeanwhile(ctx context.Context, c client.Client, key client.ObjectKey, seconds int32) (int32, error) {
	dep := &appsv1.Deployment{}
	if err := c.Get(ctx, key, dep); err != nil {
		return 0, err
	}
	dep.Spec.MinReadySeconds = seconds
	seconds *= 2
	return seconds, retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, dep) }) // want "is sent again"
}

func operandHiddenInLoop(ctx context.Context, c client.Client, key client.ObjectKey, n int32) error {
	dep := &appsv1.Deployment{}
	if err := c.Get(ctx, key, dep); err != nil {
		return err
	}
	dep.Spec.MinReadySeconds = n
	for n := int32(0); n < 3; n++ {
		if err := c.Update(ctx, dep); !apierrors.IsConflict(err) { // want "is sent again"
			return err
		}
	}
	return errors.New("the deployment keeps changing")
}

func switchDecides(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	switch pod.Status.Phase {
	case corev1.PodPending:
		pod.Status.Phase = corev1.PodFailed
		return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Status().Update(ctx, pod) }) // want "is sent again"
	}
	return nil
}

func mapFromOlderCopy(ctx context.Context, c client.Client, key client.ObjectKey) error {
	cm, old := &corev1.ConfigMap{}, &corev1.ConfigMap{}
	if err := c.Get(ctx, key, cm); err != nil {
		return err
	}
	if err := c.Get(ctx, key, old); err != nil {
		return err
	}
	cm.Data = old.Data
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, cm) }) // want "is sent again"
}

func changeThroughEarlierPointer(ctx context.Context, c client.Client, key client.ObjectKey) error {
	dep := &appsv1.Deployment{}
	spec := &dep.Spec
	if err := c.Get(ctx, key, dep); err != nil {
		return err
	}
	spec.Paused = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, dep) }) // want "is sent again"
}

func BaseFromCaller(ctx context.Context, c client.Client, base, dep *appsv1.Deployment) error {
	dep.Spec.Paused = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Patch(ctx, dep, client.MergeFromWithOptions(base, client.MergeFromWithOptimisticLock{})) // want "base from before"
	})
}

func NoVariable(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	holder := struct{ nodes []*corev1.Node }{[]*corev1.Node{node}}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return saveFirst(ctx, api, holder.nodes) }) // want "is sent again"
}

func saveFirst(ctx context.Context, api typedcore.NodeInterface, nodes []*corev1.Node) error {
	_, err := api.Update(ctx, nodes[0], metav1.UpdateOptions{})
	return err
}

func MadeFromOldVersion(ctx context.Context, api typedcore.NodeInterface, old *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: old.Name, ResourceVersion: old.ResourceVersion}}
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func OnlyAWriter(ctx context.Context, c client.Writer, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, node) }) // want "is sent again"
}

func TwoWaysRound(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node, hurry bool) error {
	node.Spec.Unschedulable = true
	for range 3 {
		if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) { // want "is sent again"
			return err
		}
		if hurry {
			continue
		}
		time.Sleep(time.Second)
	}
	return errors.New("the node keeps changing")
}

func GuardCannotEndTheRetry(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	if node.Labels["pinned"] == "true" {
		return errors.New("the node is pinned")
	}
	node.Spec.Unschedulable = true
	return retry.OnError(retry.DefaultRetry, func(error) bool { return true }, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func WriteFollowsFailedRead(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) (err error) {
	node.Spec.Unschedulable = true
	for range 3 {
		if _, err = api.Get(ctx, node.Name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
			return nil
		}
		if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) { // want "is sent again"
			break
		}
	}
	return err
}

func ChangedBeforeTheDroppedRead(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node.Spec.Unschedulable = true
		_, err := api.Get(ctx, node.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		_, err = api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func RetryInOneFunctionWriteInAnother(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node, tries int) error {
	_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
	if apierrors.IsConflict(err) && tries > 0 {
		return tryAgain(ctx, api, node, tries)
	}
	return err
}

func tryAgain(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node, tries int) error {
	return RetryInOneFunctionWriteInAnother(ctx, api, node, tries-1)
}

func refreshIntoAnother(ctx context.Context, c client.Client, dep *appsv1.Deployment) error {
	key := client.ObjectKeyFromObject(dep)
	dep = &appsv1.Deployment{}
	return c.Get(ctx, key, dep)
}

func ReadGoesElsewhere(ctx context.Context, c client.Client, dep *appsv1.Deployment) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := refreshIntoAnother(ctx, c, dep); err != nil {
			return err
		}
		dep.Spec.Paused = true
		return c.Update(ctx, dep) // want "is sent again"
	})
}

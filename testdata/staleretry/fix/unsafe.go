package fix

import (
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Each fix in this file needs a person's judgement, for one reason.

func OperandGoesToUnknownCode(ctx context.Context, api typedcore.NodeInterface, name string, labels map[string]string, note func(map[string]string)) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.ProviderID = labels["provider"]
	note(labels)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func toggleFirst(ctx context.Context, api typedcore.NodeInterface) error {
	node, err := api.Get(ctx, "first", metav1.GetOptions{})
	if err != nil {
		return err
	}
	return ValueFromOlderCopy(ctx, api, node)
}

func ValueFromOlderCopy(ctx context.Context, api typedcore.NodeInterface, old *corev1.Node) error {
	node, err := api.Get(ctx, old.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = !old.Spec.Unschedulable
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func CountsAndOutlastsTimeouts(ctx context.Context, c client.Client, key client.ObjectKey) error {
	dep := &appsv1.Deployment{}
	if err := c.Get(ctx, key, dep); err != nil {
		return err
	}
	dep.Spec.MinReadySeconds++
	return retry.OnError(retry.DefaultRetry, mayPass, func() error { return c.Update(ctx, dep) }) // want "is sent again"
}

func mayPass(err error) bool { return apierrors.IsConflict(err) || apierrors.IsTimeout(err) }

func EventComesWithChange(ctx context.Context, api typedcore.NodeInterface, recorder record.EventRecorder, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if !node.Spec.Unschedulable {
		node.Spec.Unschedulable = true
		recorder.Event(node, corev1.EventTypeNormal, "Cordoned", "")
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func LiteralBeforeRetry(ctx context.Context, api typedcore.SecretInterface, name string, token []byte) error {
	next := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string][]byte{"token": token}}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if _, err := api.Get(ctx, next.Name, metav1.GetOptions{}); err != nil {
			return err
		}
		_, err := api.Update(ctx, next, metav1.UpdateOptions{}) // want "without a resourceVersion"
		return err
	})
}

func LiteralInAttempt(ctx context.Context, api typedcore.SecretInterface, name string, token []byte) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		next := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string][]byte{"token": token}}
		_, err = api.Update(ctx, next, metav1.UpdateOptions{}) // want "without a resourceVersion"
		return err
	})
}

func PollsForEachListedItem(ctx context.Context, api typedcore.NodeInterface) error {
	list, err := api.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for i := range list.Items {
		list.Items[i].Spec.Unschedulable = false
		err := wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
			_, err := api.Update(ctx, &list.Items[i], metav1.UpdateOptions{}) // want "is sent again"
			if apierrors.IsConflict(err) {
				return false, nil
			}
			return true, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func GuardLeadsToUndo(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if node.Labels["pinned"] == "true" {
		return errors.New("the node is pinned")
	}
	node.Spec.Unschedulable = false
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	if err != nil {
		return errors.Join(err, api.Delete(ctx, name, metav1.DeleteOptions{}))
	}
	return nil
}

func GuardSkipsWork(ctx context.Context, api typedcore.NodeInterface, name string, busy map[string]bool) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if node.Labels["pinned"] == "true" {
		return errors.New("the node is pinned")
	}
	busy[name] = true
	node.Spec.Unschedulable = true
	for range 3 {
		if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) { // want "is sent again"
			break
		}
	}
	delete(busy, name)
	return err
}

func earlierChangeAlreadyStored(ctx context.Context, c client.Client, key client.ObjectKey) error {
	cm := &corev1.ConfigMap{}
	if err := c.Get(ctx, key, cm); err != nil {
		return err
	}
	cm.Data["a"] = "b"
	if err := c.Update(ctx, cm); err != nil {
		return err
	}
	cm.Data["c"] = "d"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Update(ctx, cm) // want "is sent again"
	})
}

package fix

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

type operator struct {
	kube kubernetes.Interface
	c    client.Client
}

func (o *operator) earlyReturnSkipsLaterCode(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	for { // want "no attempt limit"
		var cm corev1.ConfigMap
		if err := o.c.Get(ctx, req.NamespacedName, &cm); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		controllerutil.AddFinalizer(&cm, "a/b")
		err := o.c.Update(ctx, &cm)
		if err == nil {
			break
		}
		if !apierrors.IsConflict(err) {
			return ctrl.Result{}, err
		}
	}
	klog.Info("finalizer added")
	return ctrl.Result{RequeueAfter: time.Minute}, nil
}

func (o *operator) continuesOuterLoop(ctx context.Context, names []string) error {
nodes:
	for _, name := range names {
		for { // want "no attempt limit"
			node, err := o.kube.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
			if apierrors.IsNotFound(err) {
				continue nodes
			}
			if err != nil {
				return err
			}
			node.Spec.Taints = nil
			_, err = o.kube.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
			if err == nil {
				continue nodes
			}
			if !apierrors.IsConflict(err) {
				return err
			}
		}
	}
	return nil
}

func (o *operator) switchOnKind(ctx context.Context, ns, name string) error {
	for { // want "no attempt limit"
		cm, err := o.kube.CoreV1().ConfigMaps(ns).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.Data = nil
		_, err = o.kube.CoreV1().ConfigMaps(ns).Update(ctx, cm, metav1.UpdateOptions{})
		switch {
		case err == nil:
			return nil
		case apierrors.IsConflict(err), apierrors.IsServerTimeout(err), apierrors.IsTooManyRequests(err):
			time.Sleep(50 * time.Millisecond)
		default:
			return err
		}
	}
}

func (o *operator) loopTestsError(ctx context.Context, key client.ObjectKey) error {
	err := o.wipe(ctx, key)
	for apierrors.IsConflict(err) { // want "no attempt limit"
		err = o.wipe(ctx, key)
	}
	return err
}

func (o *operator) errorKeptForLaterCode(ctx context.Context, key client.ObjectKey) error {
	var err error
	for { // want "no attempt limit"
		if err = o.wipe(ctx, key); !apierrors.IsConflict(err) {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("clear: %w", err)
	}
	return nil
}

func (o *operator) recursionAssignsError(ctx context.Context, ns, name string) error {
	s, err := o.kube.CoreV1().Secrets(ns).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	s.Data = nil
	_, err = o.kube.CoreV1().Secrets(ns).Update(ctx, s, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		err = o.recursionAssignsError(ctx, ns, name) // want "no attempt limit"
	}
	return err
}

func (o *operator) wipe(ctx context.Context, key client.ObjectKey) error {
	s := &corev1.Secret{}
	if err := o.c.Get(ctx, key, s); err != nil {
		return err
	}
	s.Data = nil
	return o.c.Update(ctx, s)
}

func continuesOuterLoopWithoutResult(ctx context.Context, api typedcore.NodeInterface, names []string) {
nodes:
	for _, name := range names {
		for { // want "no attempt limit"
			if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
				continue nodes
			}
		}
	}
}

func successReturnsOrBreaks(ctx context.Context, api typedcore.NodeInterface, name string, done func()) error {
	for { // want "no attempt limit"
		err := cordon(ctx, api, name)
		if apierrors.IsNotFound(err) {
			return nil
		}
		if !apierrors.IsConflict(err) {
			break
		}
	}
	done()
	return nil
}

func attemptInClosure(ctx context.Context, api typedcore.NodeInterface, name string) error {
	attempt := func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		_, err = api.Update(ctx, node, metav1.UpdateOptions{})
		return err
	}
	for { // want "no attempt limit"
		if err := attempt(); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func markedBusy(ctx context.Context, api typedcore.NodeInterface, state *struct{ busy bool }, name string) error {
	state.busy = true
	for { // want "no attempt limit"
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			break
		}
	}
	state.busy = false
	return nil
}

func attemptWithOwnTimeout(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "no attempt limit"
		err := func() error {
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			node, err := api.Get(ctx, name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			node.Spec.Unschedulable = true
			_, err = api.Update(ctx, node, metav1.UpdateOptions{})
			return err
		}()
		if apierrors.IsConflict(err) {
			time.Sleep(50 * time.Millisecond)
			continue
		}
		return err
	}
}

func failureLeadsToDeletion(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "no attempt limit"
		err := cordon(ctx, api, name)
		if apierrors.IsConflict(err) {
			continue
		}
		if err != nil {
			return errors.Join(err, api.Delete(ctx, name, metav1.DeleteOptions{}))
		}
		return nil
	}
}

func CallerDies(ctx context.Context, api typedcore.NodeInterface, name string) {
	if err := cordonUntilDone(ctx, api, name); err != nil {
		klog.Fatal(err)
	}
}

func cordonUntilDone(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "no attempt limit"
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func pollWithoutTimeout(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return wait.PollImmediateInfinite(time.Second, func() (bool, error) { // want "no attempt limit"
		err := cordon(ctx, api, name)
		if apierrors.IsConflict(err) {
			return false, nil
		}
		return true, err
	})
}

func dropsItsContext(ctx context.Context, api typedcore.NodeInterface, name string) error {
	klog.FromContext(ctx).Info("Cordoning")
	return pollAndChange(context.Background(), api, name, func(node *corev1.Node) { node.Spec.Unschedulable = true }) // want "no attempt limit"
}

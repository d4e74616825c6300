package fix

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

func retriesTwoWrites(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "no attempt limit"
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		node, err = api.Update(ctx, node, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			continue
		}
		if err != nil {
			return err
		}
		node.Status.VolumesInUse = nil
		if _, err = api.UpdateStatus(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func collectsErrors(ctx context.Context, api typedcore.NodeInterface, names []string) error {
	var errs []error
	for _, name := range names {
		for { // want "no attempt limit"
			err := cordon(ctx, api, name)
			if err == nil {
				break
			}
			if !apierrors.IsConflict(err) {
				errs = append(errs, err)
				break
			}
		}
	}
	return errors.Join(errs...)
}

func reportsWhenItEnds(ctx context.Context, api typedcore.NodeInterface, name string, outcome chan<- error) {
	var err error
	defer func() { outcome <- err }()
	for { // want "no attempt limit"
		if err = cordon(ctx, api, name); !apierrors.IsConflict(err) {
			break
		}
	}
}

func saysWhetherItWorked(ctx context.Context, api typedcore.NodeInterface, name string) bool {
	for { // want "no attempt limit"
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			return err == nil
		}
	}
}

func goesOnAfterGoto(ctx context.Context, api typedcore.NodeInterface, events record.EventRecorder, name string) error {
again: // want "no attempt limit"
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); apierrors.IsConflict(err) {
		goto again
	}
	if err != nil {
		return err
	}
	events.Event(node, "Normal", "Cordoned", "No new pods will run here")
	return nil
}

type cordoner struct {
	api typedcore.NodeInterface
}

// cordonSoon gives each attempt a second.
func (c *cordoner) cordonSoon(ctx context.Context, name string) error {
	short, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	err := cordon(short, c.api, name)
	if apierrors.IsConflict(err) {
		return c.cordonSoon(ctx, name) // want "no attempt limit"
	}
	return err
}

func worksAfterRecursion(
	ctx context.Context,
	api typedcore.NodeInterface,
	name string,
) (bool, error) {
	err := cordon(ctx, api, name)
	if apierrors.IsConflict(err) {
		_, err = worksAfterRecursion(ctx, api, name) // want "no attempt limit"
	}
	if err != nil {
		return false, fmt.Errorf("cordoning %s: %w", name, err)
	}
	return true, nil
}

func dropsResultAfterDefer(ctx context.Context, api typedcore.NodeInterface, name string) error {
	defer klog.Flush()
	err := cordon(ctx, api, name)
	if apierrors.IsConflict(err) {
		dropsResultAfterDefer(ctx, api, name) // want "no attempt limit"
		return nil
	}
	return err
}

func passesOnAList(ctx context.Context, api typedcore.NodeInterface, names ...string) error {
	defer klog.Flush()
	err := cordon(ctx, api, names[0])
	if apierrors.IsConflict(err) {
		return passesOnAList(ctx, api, names...) // want "no attempt limit"
	}
	return err
}

func wrapsWhatItReturns(ctx context.Context, api typedcore.NodeInterface, name string) error {
	err := cordon(ctx, api, name)
	if apierrors.IsConflict(err) {
		return client.IgnoreNotFound(wrapsWhatItReturns(ctx, api, name)) // want "no attempt limit"
	}
	return err
}

func logsOtherErrors(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "no attempt limit"
		err := cordon(ctx, api, name)
		if err == nil {
			return nil
		}
		if !apierrors.IsConflict(err) {
			klog.ErrorS(err, "Cannot cordon", "node", name)
			return err
		}
	}
}

func createsOrUpdates(ctx context.Context, c client.Client, node *corev1.Node) error {
	var err error
	for { // want "no attempt limit"
		_, err = controllerutil.CreateOrUpdate(ctx, c, node, func() error {
			node.Spec.Unschedulable = true
			return nil
		})
		if !apierrors.IsConflict(err) {
			break
		}
	}
	return err
}

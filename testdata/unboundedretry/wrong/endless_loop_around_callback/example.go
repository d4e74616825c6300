// Package example runs a write callback until it stops conflicting. It reads
// the object again properly, but has no limit, no pause and no way to be
// stopped.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

type Closer struct{ api typedcore.NamespaceInterface }

func (c *Closer) untilAccepted(ns *corev1.Namespace, write func(*corev1.Namespace) error) error {
	for { // want `this loop retries a conflict with no attempt limit`
		err := write(ns)
		if !apierrors.IsConflict(err) {
			return err
		}
		if ns, err = c.api.Get(context.TODO(), ns.Name, metav1.GetOptions{}); err != nil {
			return err
		}
	}
}

func (c *Closer) Close(ns *corev1.Namespace) error {
	return c.untilAccepted(ns, func(ns *corev1.Namespace) error {
		ns = ns.DeepCopy()
		ns.Status.Phase = corev1.NamespaceTerminating
		_, err := c.api.UpdateStatus(context.TODO(), ns, metav1.UpdateOptions{})
		return err
	})
}

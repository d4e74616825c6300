// Package merged has work that returns no error, and gains from being done once for many events.
package merged

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
)

type Sweeper struct{ leases typedcore.ConfigMapInterface }

func (s *Sweeper) Sweep() {
	_ = s.leases.DeleteCollection(context.TODO(), metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: "orphan"})
}

func (s *Sweeper) ignoresObject() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{DeleteFunc: func(any) {
		s.Sweep() // want `Sweeper.Sweep → ConfigMapInterface.DeleteCollection`
	}}
}

// Package example spreads the retry over two methods: one reads and edits, the
// other writes and starts over on a conflict. Neither counts.
package example

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedapps "k8s.io/client-go/kubernetes/typed/apps/v1"
)

type Sizer struct {
	api typedapps.StatefulSetInterface
}

func (s *Sizer) Resize(name string, replicas int32) error {
	set, err := s.api.Get(context.TODO(), name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	set.Spec.Replicas = &replicas
	return s.commit(set, replicas)
}

func (s *Sizer) commit(set *appsv1.StatefulSet, replicas int32) error {
	_, err := s.api.Update(context.TODO(), set, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		return s.Resize(set.Name, replicas) // want `the recursive call of .Resize. retries a conflict with no`
	}
	return err
}

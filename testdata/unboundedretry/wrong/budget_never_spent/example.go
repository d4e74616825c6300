// Package example checks a retry budget and then passes it on unchanged, so any
// positive budget is endless.
package example

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func Claim(api typedcore.ConfigMapInterface, name, holder string, budget int) error {
	cm, err := api.Get(context.TODO(), name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	metav1.SetMetaDataAnnotation(&cm.ObjectMeta, "example.com/holder", holder)
	_, err = api.Update(context.TODO(), cm, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) && budget > 0 {
		return Claim(api, name, holder, budget) // want `the recursive call of .Claim. retries a conflict with no`
	}
	return err
}

// Package example limits the attempts that fail for other reasons, but a
// conflict goes round again before the limit is looked at.
package example

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func relabel(api typedcore.PodInterface, name, tier string) error {
	pod, err := api.Get(context.TODO(), name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	metav1.SetMetaDataLabel(&pod.ObjectMeta, "tier", tier)
	_, err = api.Update(context.TODO(), pod, metav1.UpdateOptions{})
	return err
}

func SetTier(api typedcore.PodInterface, name, tier string) error {
	failures := 0
	for { // want `this loop retries a conflict through .relabel. with no`
		err := relabel(api, name, tier)
		switch {
		case err == nil:
			return nil
		case apierrors.IsConflict(err):
			continue
		}
		if failures++; failures == 3 {
			return err
		}
		time.Sleep(time.Second)
	}
}

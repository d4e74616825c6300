// Package example retries through a function variable that calls itself without
// a limit.
package example

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedapps "k8s.io/client-go/kubernetes/typed/apps/v1"
)

func Pause(api typedapps.DeploymentInterface, name string) error {
	var attempt func() error
	attempt = func() error {
		dep, err := api.Get(context.Background(), name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		dep.Spec.Paused = true
		if _, err = api.Update(context.Background(), dep, metav1.UpdateOptions{}); apierrors.IsConflict(err) {
			return attempt() // want `the recursive call of .attempt. retries a conflict with no`
		}
		return err
	}
	return attempt()
}

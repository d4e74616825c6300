// Package example asks whether the read's error is a conflict, and that error
// is nil by then. The write's conflict falls through and ends the poll.
package example

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedapps "k8s.io/client-go/kubernetes/typed/apps/v1"
)

func Restore(ctx context.Context, api typedapps.DeploymentInterface, name string, saved appsv1.DeploymentSpec) error {
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		dep, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		dep.Spec = saved
		_, writeErr := api.Update(ctx, dep, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) { // want `.apierrors\.IsConflict. is asked about an error that is nil`
			return false, nil
		}
		return writeErr == nil, writeErr
	})
}

// Package example polls with wait.DelayFunc.Until and sends the Deployment that it
// read before the poll on every round, so one conflict lasts until the deadline.
package example

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedapps "k8s.io/client-go/kubernetes/typed/apps/v1"
)

func Pause(ctx context.Context, deployments typedapps.DeploymentInterface, name string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	dep, err := deployments.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	dep.Spec.Paused = true
	delay := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Steps: 6}.DelayFunc()
	return delay.Until(ctx, true, false, func(ctx context.Context) (bool, error) {
		_, err := deployments.Update(ctx, dep, metav1.UpdateOptions{}) // want `.dep. is sent again`
		if apierrors.IsConflict(err) {
			return false, nil
		}
		return err == nil, err
	})
}

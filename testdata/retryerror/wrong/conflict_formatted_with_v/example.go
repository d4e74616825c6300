// Package example formats the write's error with %v inside RetryOnConflict. The
// result is no longer a conflict, so there is never a second attempt.
package example

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedapps "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/util/retry"
)

func Pause(ctx context.Context, api typedapps.DeploymentInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		dep, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		dep.Spec.Paused = true
		if _, err := api.Update(ctx, dep, metav1.UpdateOptions{}); err != nil {
			return fmt.Errorf("pausing %s: %v", name, err) // want `.fmt\.Errorf. keeps only the text of a conflict`
		}
		return nil
	})
}

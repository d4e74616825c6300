// Package example jumps back on a conflict, but the label stands after the read
// instead of before it.
package example

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedbatch "k8s.io/client-go/kubernetes/typed/batch/v1"
)

func Suspend(ctx context.Context, crons typedbatch.CronJobInterface, name string) error {
	attempts, yes := 0, true
	cron, err := crons.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
again:
	cron.Spec.Suspend = &yes
	_, err = crons.Update(ctx, cron, metav1.UpdateOptions{}) // want `.cron. is sent again after a conflict without being re-read`
	if attempts++; apierrors.IsConflict(err) && attempts < 5 {
		goto again
	}
	return err
}

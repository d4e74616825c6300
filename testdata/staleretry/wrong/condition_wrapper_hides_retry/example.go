// Package example wraps a poll condition so that passing errors, conflicts
// among them, mean "go on". The wrapped condition sends the Scale that was read
// before the poll every time.
package example

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/scale"
)

func passing(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsTooManyRequests(err)
}

func tolerant(step wait.ConditionWithContextFunc) wait.ConditionWithContextFunc {
	return func(ctx context.Context) (bool, error) {
		finished, err := step(ctx)
		if passing(err) {
			return false, nil
		}
		return finished, err
	}
}

func Resize(ctx context.Context, scales scale.ScaleInterface, kind schema.GroupResource, name string, replicas int32) error {
	current, err := scales.Get(ctx, kind, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	current.Spec.Replicas = replicas
	step := tolerant(func(ctx context.Context) (bool, error) {
		_, err := scales.Update(ctx, kind, current, metav1.UpdateOptions{}) // want `.current. is sent again after a conflict without being re-read`
		return err == nil, err
	})
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, step)
}

package find

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func CountsInASet(ctx context.Context, c client.Client, key client.ObjectKey) (err error) {
	for seen := sets.New[string](); seen.Len() < 5; seen.Insert(err.Error()) {
		if err = touch(ctx, c, key); !apierrors.IsConflict(err) {
			break
		}
	}
	return err
}

const (
	firstTry = iota
	lastTry
	finished
)

func StepsThroughStates(ctx context.Context, c client.Client, key client.ObjectKey) (err error) {
	for state := firstTry; state != finished; {
		if err = touch(ctx, c, key); apierrors.IsConflict(err) && state == firstTry {
			state = lastTry
		} else {
			state = finished
		}
	}
	return err
}

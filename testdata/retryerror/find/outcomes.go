package find

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type progress int

const (
	failed progress = iota
	saved
	busy
)

func NamesTheOutcome(ctx context.Context, c client.Client, key client.ObjectKey) (progress, error) {
	for range 3 {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return saved, err
		}
	}
	return busy, nil
}

func NamesTheOutcomeOfSuccess(ctx context.Context, c client.Client, key client.ObjectKey) (progress, error) {
	for range 3 {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return saved, err
		}
	}
	return saved, nil // want `nil is returned when the attempts.* run out`
}

func MarksTheKeyForLater(ctx context.Context, c client.Client, key client.ObjectKey, dirty map[client.ObjectKey]bool) error {
	for range 3 {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
	}
	dirty[key] = true
	return nil
}

func SendsTheKeyBack(ctx context.Context, c client.Client, key client.ObjectKey, again chan<- client.ObjectKey) error {
	for range 3 {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
	}
	again <- key
	return nil
}

func ListsTheKeysThatStayedBusy(ctx context.Context, c client.Client, keys []client.ObjectKey) (left []client.ObjectKey, err error) {
	for _, key := range keys {
		done := false
		for i := 0; i < 3 && !done; i++ {
			err := touch(ctx, c, key)
			if err != nil && !apierrors.IsConflict(err) {
				return nil, err
			}
			done = err == nil
		}
		if !done {
			left = append(left, key)
		}
	}
	return left, nil
}

func holdsConflict(err error) bool {
	var all utilerrors.Aggregate
	return apierrors.IsConflict(err) || errors.As(err, &all) && slices.ContainsFunc(all.Errors(), apierrors.IsConflict)
}

func PredicateOpensTheAggregate(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.OnError(retry.DefaultRetry, holdsConflict, func() error {
		return utilerrors.NewAggregate([]error{touch(ctx, c, key)})
	})
}

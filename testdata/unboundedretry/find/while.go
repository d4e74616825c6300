package find

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

type keeper interface {
	Keep(ctx context.Context, name string) error
}

func whileOutOfSight(ctx context.Context, k keeper, name string) error {
	err := k.Keep(ctx, name)
	for apierrors.IsConflict(err) { // want "no attempt limit"
		err = k.Keep(ctx, name)
	}
	return err
}

func whileOutOfSightAndCounting(ctx context.Context, k keeper, name string) error {
	tries, err := 1, k.Keep(ctx, name)
	for apierrors.IsConflict(err) && tries < 5 {
		tries, err = tries+1, k.Keep(ctx, name)
	}
	return err
}

func indexWaitsForSuccess(ctx context.Context, k keeper, names []string) error {
	for i := 0; i < len(names); { // want "no attempt limit"
		err := k.Keep(ctx, names[i])
		if apierrors.IsConflict(err) {
			continue
		}
		if err != nil {
			return err
		}
		i++
	}
	return nil
}

func indexMovesOnAfterConflict(ctx context.Context, k keeper, names []string) error {
	for i := 0; i < len(names); {
		err := k.Keep(ctx, names[i])
		i++
		if err != nil && !apierrors.IsConflict(err) {
			return err
		}
	}
	return nil
}

func indexWaitsForSomeAttempts(ctx context.Context, k keeper, names []string) {
	for i, tries := 0, 0; i < len(names); {
		if apierrors.IsConflict(k.Keep(ctx, names[i])) && tries < 3 {
			tries++
			continue
		}
		tries = 0
		i++
	}
}

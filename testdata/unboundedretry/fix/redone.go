package fix

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

// The last conflict has the whole sync tried again.

func chargedBefore(ctx context.Context, api typedcore.NodeInterface, name string, charge func(string)) error {
	charge(name)
	for { // want "no attempt limit"
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func markedByCaller(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "no attempt limit"
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func cordonOnce(ctx context.Context, api typedcore.NodeInterface, name string, seen map[string]bool) error {
	if seen[name] {
		return nil
	}
	seen[name] = true
	return markedByCaller(ctx, api, name)
}

func onlyFirstTryBefore(ctx context.Context, api typedcore.NodeInterface, name string, done func()) error {
	defer done()
	err := cordon(ctx, api, name)
	for apierrors.IsConflict(err) { // want "no attempt limit"
		err = cordon(ctx, api, name)
	}
	return err
}

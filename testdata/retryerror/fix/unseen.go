package fix

import (
	"context"
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

func deferredLiteralAsks(ctx context.Context, api typedcore.NodeInterface, name string) (err error) {
	defer func() {
		if apierrors.IsNotFound(err) {
			err = nil
		}
	}()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := cordon(ctx, api, name); err != nil {
			return fmt.Errorf("cordoning: %v", err) // want "keeps only the text"
		}
		return nil
	})
}

func gatheredAndAsked(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := cordon(ctx, api, name); err != nil {
			return fmt.Errorf("cordoning: %v", err) // want "keeps only the text"
		}
		return nil
	})
}

func gathers(ctx context.Context, api typedcore.NodeInterface, name string) error {
	errs := []error{gatheredAndAsked(ctx, api, name)}
	if apierrors.IsNotFound(errs[0]) {
		return nil
	}
	return errors.Join(errs...)
}

func releasesOnce(ctx context.Context, api typedcore.NodeInterface, name string, running *sync.WaitGroup) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		defer running.Done()
		if err := cordon(ctx, api, name); err != nil {
			return fmt.Errorf("cordoning: %v", err) // want "keeps only the text"
		}
		return nil
	})
}

func setsFlagSometimes(ctx context.Context, api typedcore.NodeInterface, name string) (was bool, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if node.Spec.Unschedulable {
			was = true
		}
		node.Spec.Unschedulable = false
		if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
			return fmt.Errorf("uncordoning: %v", err) // want "keeps only the text"
		}
		return nil
	})
	return was, err
}

package fix

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

// One item's failure does not cost the others their turn.

func collectsDroppedResults(ctx context.Context, api typedcore.NodeInterface, names []string) error {
	for _, name := range names {
		retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, api, name) }) // want "is dropped"
	}
	return nil
}

func collectsAndSkipsRestOfItem(ctx context.Context, api typedcore.NodeInterface, zones map[string][]string) error {
	for _, names := range zones {
		for _, name := range names {
			retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, api, name) }) // want "is dropped"
			if err := api.Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
				return err
			}
		}
	}
	return nil
}

func channelIsNoList(ctx context.Context, api typedcore.NodeInterface, names <-chan string) error {
	for name := range names {
		retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, api, name) }) // want "is dropped"
	}
	return nil
}

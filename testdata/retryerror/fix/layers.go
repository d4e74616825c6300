package fix

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func hiddenTwice(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return drain(ctx, api, name) })
}

func drain(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	if err := save(ctx, api, node); err != nil {
		return fmt.Errorf("draining %s: %v", name, err)
	}
	return nil
}

func save(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
		return fmt.Errorf("saving: %v", err) // want "keeps only the text"
	}
	return nil
}

// Wrapping would show this caller a NotFound that it takes for that of its own read.
func CallerAsksForNotFound(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return client.IgnoreNotFound(retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := cordon(ctx, api, name); err != nil {
			return fmt.Errorf("cordoning: %v", err) // want "keeps only the text"
		}
		return nil
	}))
}

func attemptStartsWork(ctx context.Context, api typedcore.NodeInterface, name string, launch func()) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		launch()
		if err := cordon(ctx, api, name); err != nil {
			return fmt.Errorf("cordoning: %v", err) // want "keeps only the text"
		}
		return nil
	})
}

func helperHasAnotherCaller(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordonShared(ctx, api, name) })
}

func ForgivesConflict(ctx context.Context, api typedcore.NodeInterface, name string) bool {
	return apierrors.IsConflict(cordonShared(ctx, api, name))
}

func cordonShared(ctx context.Context, api typedcore.NodeInterface, name string) error {
	if err := cordon(ctx, api, name); err != nil {
		return fmt.Errorf("cordoning: %v", err) // want "keeps only the text"
	}
	return nil
}

func flagEndsTheLoop(ctx context.Context, api typedcore.NodeInterface, name string) error {
	done := false
	for try := 0; try < 3 && !done; try++ {
		err := cordon(ctx, api, name)
		done = !apierrors.IsConflict(err)
	}
	return nil // want "run out"
}

func withRetry(attempt func() error) error { return retry.RetryOnConflict(retry.DefaultRetry, attempt) }

func throughOwnWrapper(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return withRetry(func() error {
		if err := cordon(ctx, api, name); err != nil {
			return fmt.Errorf("cordoning: %v", err) // want "keeps only the text"
		}
		return nil
	})
}

func otherUserOfTheWrapper(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return withRetry(func() error { return cordon(ctx, api, name) })
}

func backoffWithoutSteps(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(wait.Backoff{Duration: time.Second}, func() error { return cordon(ctx, api, name) }) // want "no Steps"
}

func attemptWritesSeveral(ctx context.Context, api typedcore.NodeInterface, names []string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		for _, name := range names {
			if err := cordon(ctx, api, name); err != nil {
				return fmt.Errorf("cordoning: %v", err) // want "keeps only the text"
			}
		}
		return nil
	})
}

func noteIsBestEffort(ctx context.Context, api typedcore.NodeInterface, name string) error {
	retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, api, name) }) // want "is dropped"
	return nil
}

func DeletesAfterNote(ctx context.Context, api typedcore.NodeInterface, name string) error {
	if err := noteIsBestEffort(ctx, api, name); err != nil {
		return err
	}
	return api.Delete(ctx, name, metav1.DeleteOptions{})
}

func pollIsDoneWhenTriesRunOut(ctx context.Context, api typedcore.NodeInterface, name string) error {
	tries := 0
	return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		err := cordon(ctx, api, name)
		if !apierrors.IsConflict(err) {
			return true, err
		}
		if tries++; tries == 3 {
			return true, nil // want "run out"
		}
		return false, nil
	})
}

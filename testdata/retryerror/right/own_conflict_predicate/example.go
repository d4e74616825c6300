// Package example turns a conflict into its own sentinel and keeps only
// the text of the server's error. The retry uses its own predicate, which knows that
// sentinel, so it fires.
package example

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

var errLostRace = errors.New("lost the race")

func lostRace(err error) bool { return errors.Is(err, errLostRace) || apierrors.IsConflict(err) }

func Cordon(ctx context.Context, nodes typedcore.NodeInterface, name string) error {
	return retry.OnError(retry.DefaultRetry, lostRace, func() error {
		node, err := nodes.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		_, err = nodes.Update(ctx, node, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			return fmt.Errorf("%w for %s: %v", errLostRace, name, err)
		}
		return err
	})
}

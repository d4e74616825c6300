// Package example goes round a counted loop on a conflict and sends the
// caller's Node again, unchanged. The loop can only repeat the first failure.
package example

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

const tries = 4

func Save(ctx context.Context, cs kubernetes.Interface, node *corev1.Node) error {
	for n := 0; n < tries; n++ {
		if _, err := cs.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{}); err == nil { // want `.node. is sent again after a conflict without being re-read`
			return nil
		} else if !apierrors.IsConflict(err) {
			return fmt.Errorf("saving node %s: %w", node.Name, err)
		}
	}
	return fmt.Errorf("node %s: gave up after %d tries", node.Name, tries)
}

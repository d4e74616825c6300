// Package example reads the node again into the variable that
// held the write's error. When every try conflicts, the last read leaves err nil, so
// the failure branch is skipped and the pods are drained from a node that was never
// cordoned.
package example

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
)

func Retire(ctx context.Context, cs kubernetes.Interface, node *corev1.Node, drain func(string)) {
	name := node.Name
	var err error
	for try := 0; try < 5; try++ {
		node.Spec.Unschedulable = true
		if _, err = cs.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{}); err == nil {
			break
		}
		if node, err = cs.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{}); err != nil {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	if err != nil { // want `this test finds no error when the attempts run out`
		klog.ErrorS(err, "Cannot cordon", "node", name)
		return
	}
	drain(name)
}

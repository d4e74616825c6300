// Package stopped has handlers that are done with while the process goes on.
package stopped

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// A member is made for each cluster that joins.
type member struct {
	nodes typedcore.NodeInterface
	stop  chan struct{}
}

func (m *member) handlers() cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: m.added}
}

func (m *member) added(obj any) {
	if _, err := m.nodes.Update(context.TODO(), obj.(*corev1.Node), metav1.UpdateOptions{}); err != nil { // want `writes .*NodeInterface.Update`
		klog.ErrorS(err, "Updating the node")
	}
}

func (m *member) Close() { close(m.stop) }

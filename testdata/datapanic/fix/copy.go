package fix

import (
	"context"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

type Cordoner struct {
	lister corelisters.NodeLister
	nodes  typedcore.NodeInterface
	queue  workqueue.TypedRateLimitingInterface[string]
}

func (c *Cordoner) Next(ctx context.Context) bool {
	name, quit := c.queue.Get()
	if quit {
		return false
	}
	defer c.queue.Done(name)
	if err := c.skipsChangeOfCopy(ctx, name); err != nil {
		c.queue.AddRateLimited(name)
		return true
	}
	c.queue.Forget(name)
	return true
}

func (c *Cordoner) skipsChangeOfCopy(ctx context.Context, name string) error {
	node, err := c.lister.Get(name)
	if err != nil {
		return err
	}
	cordon, err := strconv.ParseBool(node.Annotations["cordon"])
	if err != nil {
		klog.Fatal(err) // want `to .klog.Fatal`
	}
	node = node.DeepCopy()
	node.Spec.Unschedulable = cordon
	_, err = c.nodes.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func (c *Cordoner) NextToUncordon(ctx context.Context) bool {
	name, closed := c.queue.Get()
	if closed {
		return false
	}
	defer c.queue.Done(name)
	if err := c.uncordon(ctx, name); err != nil {
		c.queue.AddRateLimited(name)
	}
	return true
}

func (c *Cordoner) uncordon(ctx context.Context, name string) error {
	node, err := c.lister.Get(name)
	if err != nil {
		return err
	}
	node = node.DeepCopy()
	node.Spec.Unschedulable = false
	if _, err := c.nodes.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
		klog.Fatal(err) // want `to .klog.Fatal`
	}
	return nil
}

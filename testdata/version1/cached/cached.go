package cached

import (
	corev1 "k8s.io/api/core/v1"
	listersv1 "k8s.io/client-go/listers/core/v1"
)

type Controller struct {
	nodes listersv1.NodeLister
	send  func(*corev1.Node) error
}

func (c *Controller) Cordon(name string) error {
	node, err := c.nodes.Get(name)
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true // recorded cachemutation
	return c.send(node)
}

func (c *Controller) Free(name string) error {
	node, err := c.nodes.Get(name)
	if err != nil {
		return err
	}
	untaint(node) // recorded cachemutation
	return c.send(node)
}

func untaint(node *corev1.Node) {
	node.Spec.Taints = nil
}

func (c *Controller) Start(name string) error {
	node, err := c.nodes.Get(name)
	if err != nil {
		return err
	}
	return c.mark(node, "started")
}

func (c *Controller) Stop(name string) error {
	node, err := c.nodes.Get(name)
	if err != nil {
		return err
	}
	return c.mark(node, "stopped")
}

func (c *Controller) mark(node *corev1.Node, state string) error {
	node.Labels["state"] = state // recorded cachemutation
	return c.send(node)
}

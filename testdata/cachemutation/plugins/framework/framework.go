// Package framework gives pods to code that only its importers supply.
package framework

import (
	corev1 "k8s.io/api/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
)

// A Plugin takes part in every sync.
type Plugin interface {
	Filter(pod *corev1.Pod) bool
	Mutate(old, pod *corev1.Pod)
	Observe(pod *corev1.Pod)
}

// A Controller runs plugins and funcs.
type Controller struct {
	Plugins []Plugin
	OnSync  func(*corev1.Pod)
	onSkip  func(*corev1.Pod)
	pods    corelisters.PodNamespaceLister
}

// New returns a controller that calls onSkip for a pod which a plugin rejects.
func New(pods corelisters.PodNamespaceLister, onSkip func(*corev1.Pod)) *Controller {
	return &Controller{pods: pods, onSkip: onSkip}
}

// Sync works on one pod.
func (c *Controller) Sync(name string) {
	pod, _ := c.pods.Get(name)
	c.observe(pod)
	if !c.admits(pod) {
		c.onSkip(pod)
		return
	}
	desired := pod.DeepCopy()
	for _, plugin := range c.Plugins {
		plugin.Mutate(pod, desired)
	}
	c.observe(desired)
	c.OnSync(pod)
}

func (c *Controller) admits(pod *corev1.Pod) bool {
	for _, plugin := range c.Plugins {
		if !plugin.Filter(pod) {
			return false
		}
	}
	return true
}

func (c *Controller) observe(pod *corev1.Pod) {
	for _, plugin := range c.Plugins {
		plugin.Observe(pod)
	}
}

// Package plugins changes what another package gives to its methods and funcs.
package plugins

import (
	corev1 "k8s.io/api/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"

	"example.com/testdata/cachemutation/plugins/framework"
)

type zones struct{}

func (zones) Filter(pod *corev1.Pod) bool {
	delete(pod.Labels, "zone") // want `by way of .framework.Plugin.Filter.\), so the write to .Labels.`
	return true
}

func (zones) Mutate(old, pod *corev1.Pod) {
	pod.Spec.NodeName = ""
	old.Finalizers = nil // want `^.old. shares .* write to .Finalizers.`
}

// Observe is given a copy by some calls, and nothing says that those are not the ones for this plugin.
func (zones) Observe(pod *corev1.Pod) { pod.Annotations = nil }

type unregistered struct{}

func (unregistered) Filter(pod *corev1.Pod) bool {
	pod.Labels = nil
	return true
}

func wire(pods corelisters.PodNamespaceLister) *framework.Controller {
	c := framework.New(pods, func(pod *corev1.Pod) {
		pod.Status.Reason = "Skipped" // want `by way of .framework.New.`
	})
	c.Plugins = append(c.Plugins, zones{})
	c.OnSync = func(pod *corev1.Pod) {
		pod.Status.Reason = "Synced" // want `by way of .framework.OnSync.`
	}
	return c
}

// Package parts tells the fields of a value apart, however it is built.
package parts

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
)

type tier struct{ path, size string }

type layout struct {
	cache, disk tier
	next        *layout
}

func layoutOf(cm *corev1.ConfigMap) layout {
	return layout{cache: tier{path: cm.Data["path"], size: "1Gi"}, disk: tier{size: cm.Data["size"]}}
}

func nestedFields(cm *corev1.ConfigMap) {
	l := layoutOf(cm)
	klog.Info(resource.MustParse(l.cache.size))
	klog.Info(resource.MustParse(l.disk.size)) // want `.resource\.MustParse. is given cluster data in .l\.disk\.size.`
}

func throughPointer(cm *corev1.ConfigMap) {
	var l layout
	disk := &l.disk
	disk.size = cm.Data["size"]
	klog.Info(resource.MustParse(l.cache.size))
	klog.Info(resource.MustParse(l.disk.size)) // want `.resource\.MustParse. is given cluster data in .l\.disk\.size.`
}

func list(cm *corev1.ConfigMap) {
	var first *layout
	for _, size := range cm.Data {
		first = &layout{disk: tier{size: size}, next: first}
	}
	for l := first; l != nil; l = l.next {
		klog.Info(resource.MustParse(l.cache.size))
	}
	total(first)
}

func total(l *layout) int64 {
	if l == nil {
		return 0
	}
	size := resource.MustParse(l.disk.size) // want `list → total`
	return size.Value() + total(l.next)
}

type sizedPod struct {
	*corev1.Pod
	floor string
}

func (p sizedPod) sizes() {
	klog.Info(resource.MustParse(p.floor))
	klog.Info(resource.MustParse(p.Annotations["size"])) // want `.resource\.MustParse. is given cluster data in .p\.Annotations\["size"\].`
}

func embedded(pod *corev1.Pod) { sizedPod{pod, "1Gi"}.sizes() }

type option func(*tier)

func withPath(path string) option { return func(t *tier) { t.path = path } }

func withSize(size string) option { return func(t *tier) { t.size = size } }

func tierOf(options ...option) (t tier) {
	for _, apply := range options {
		apply(&t)
	}
	return t
}

func options(cm *corev1.ConfigMap) {
	klog.Info(resource.MustParse(tierOf(withPath(cm.Data["path"]), withSize("1Gi")).size))
	klog.Info(resource.MustParse(tierOf(withSize(cm.Data["size"])).size)) // want `.resource\.MustParse. is given cluster data`
}

func validatedInLoop(cm *corev1.ConfigMap) error {
	patterns := strings.Split(cm.Data["patterns"], ",")
	for _, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			return err
		}
	}
	for _, pattern := range patterns {
		klog.Info(regexp.MustCompile(pattern))
	}
	return nil
}

type (
	device  struct{ size string }
	wrapper struct{ inner *device }
)

// Each round takes a device out of an interface into which the last has put a wrapper.
func wrappedInLoop(cm *corev1.ConfigMap) {
	var held any = &device{cm.Data["size"]}
	for range cm.Data {
		if inner, ok := held.(*device); ok {
			held = &wrapper{inner}
		}
	}
	klog.Info(resource.MustParse(held.(*wrapper).inner.size)) // want `is given cluster data in .held`
}

type (
	plugin   interface{ setUp(all map[string]plugin) }
	reader   struct{ writer *writer }
	writer   struct{ flusher *flusher }
	flusher  struct{ size string }
	registry struct{ plugins map[string]plugin }
)

func (r *reader) setUp(all map[string]plugin)  { r.writer = all["writer"].(*writer) }
func (w *writer) setUp(all map[string]plugin)  { w.flusher = all["flusher"].(*flusher) }
func (f *flusher) setUp(all map[string]plugin) { f.size = "1Gi" }

// Wiring components to each other moves no data.
func (r *registry) Wire(*corev1.ConfigMap) {
	r.plugins = map[string]plugin{"reader": new(reader), "writer": new(writer), "flusher": new(flusher)}
	for _, p := range r.plugins {
		p.setUp(r.plugins)
	}
	klog.Info(resource.MustParse(r.plugins["reader"].(*reader).writer.flusher.size))
}

func wrapDevice(held any) any {
	if inner, ok := held.(*device); ok {
		return &wrapper{inner}
	}
	return held
}

func wrappedInLoopByHelper(cm *corev1.ConfigMap) {
	var held any = &device{cm.Data["size"]}
	for range cm.Data {
		held = wrapDevice(held)
	}
	klog.Info(resource.MustParse(held.(*wrapper).inner.size)) // want `is given cluster data in .held`
}

// The literals capture different things in the same order, and the last holds the others.
func literalsHoldEachOther(cm *corev1.ConfigMap) {
	var (
		report func(any)
		last   any
		seen   *corev1.ConfigMap
	)
	_ = wait.ExponentialBackoff(wait.Backoff{Steps: 1}, func() (bool, error) {
		report = func(event any) { last, seen = event, cm }
		return true, nil
	})
	for range cm.Data {
		report = func(event any) {
			last = event
			report = func(any) {}
		}
	}
	report(last)
	_, _ = seen, resource.MustParse(cm.Data["size"]) // want `is given cluster data`
}

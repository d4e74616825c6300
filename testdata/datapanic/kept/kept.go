// Package kept keeps cluster data from one call to the next.
package kept

import (
	"context"
	"regexp"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
)

type item struct{ name, size, floor string }

type Controller struct {
	sizes, floors workqueue.TypedInterface[string]
	items         workqueue.TypedInterface[any]
	patterns      chan string
	byName        map[string]*item
	shared        sync.Map
	index         index
}

type index struct{ sizes map[string]string }

func (i *index) put(name, size string) { i.sizes[name] = size }

func (i *index) get(name string) string { return i.sizes[name] }

var lastSize string

func (c *Controller) Handler() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		pod := obj.(*corev1.Pod)
		c.record(pod.Name, pod.Annotations["size"])
	}}
}

func (c *Controller) record(name, size string) {
	c.sizes.Add(size)
	c.floors.Add("1Gi")
	c.items.Add(item{size: size, floor: "1Gi"})
	c.patterns <- size
	c.byName[name] = &item{size: size, floor: "1Gi"}
	c.shared.Store(name, size)
	c.index.put(name, size)
	lastSize = size
}

func (c *Controller) fromQueue() {
	size, _ := c.sizes.Get()
	klog.Info(resource.MustParse(size)) // want `from a queue worker`
	floor, _ := c.floors.Get()
	klog.Info(resource.MustParse(floor))
}

func (c *Controller) fromUntypedQueue() {
	next, _ := c.items.Get()
	klog.Info(resource.MustParse(next.(item).floor))
	klog.Info(resource.MustParse(next.(item).size)) // want `from a queue worker`
}

func (c *Controller) fromChannel() {
	for pattern := range c.patterns {
		klog.Info(regexp.MustCompile(pattern)) // want `from a loop`
	}
}

func (c *Controller) Reconcile(_ context.Context, req ctrl.Request) (ctrl.Result, error) {
	klog.Info(resource.MustParse(c.byName[req.Name].floor))
	klog.Info(resource.MustParse(c.byName[req.Name].size)) // want `.resource\.MustParse. is given cluster data in .c\.byName\[req\.Name\]\.size.`
	klog.Info(resource.MustParse(c.index.get(req.Name)))   // want `.resource\.MustParse. is given cluster data in .c\.index\.get\(req\.Name\).`
	klog.Info(resource.MustParse(lastSize))                // want `.resource\.MustParse. is given cluster data in .lastSize.`
	if size, ok := c.shared.Load(req.Name); ok {
		klog.Info(resource.MustParse(size.(string))) // want `.resource\.MustParse. is given cluster data in .size\.\(string\).`
	}
	if c.byName[req.Name].size == "" {
		panic("an item without a size was kept")
	}
	return ctrl.Result{}, nil
}

func localQueue(pods cache.SharedInformer) error {
	queue := workqueue.NewTyped[string]()
	go func() {
		for {
			size, closed := queue.Get()
			if closed {
				return
			}
			klog.Info(resource.MustParse(size)) // want `from a queue worker`
			queue.Done(size)
		}
	}()
	_, err := pods.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) { queue.Add(obj.(*corev1.Pod).Annotations["size"]) },
	})
	return err
}

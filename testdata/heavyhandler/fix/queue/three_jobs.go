package queue

import (
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// projector has a job for each event, a filter, and a second informer.
type projector struct {
	dir string
}

func newProjector(dir string) *projector { return &projector{dir: dir} }

func (p *projector) register(factory informers.SharedInformerFactory) error {
	if _, err := factory.Core().V1().ConfigMaps().Informer().AddEventHandler(cache.FilteringResourceEventHandler{
		FilterFunc: isProjected,
		Handler:    cache.ResourceEventHandlerFuncs{AddFunc: p.added, UpdateFunc: p.updated, DeleteFunc: p.deleted},
	}); err != nil {
		return err
	}
	_, err := factory.Core().V1().Nodes().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) {
			if node, ok := obj.(*corev1.Node); ok && !node.Spec.Unschedulable {
				utilruntime.HandleError(os.Mkdir(filepath.Join(p.dir, node.Name), 0o700)) // want `does file I/O`
			}
		},
	})
	return err
}

func (p *projector) Run(stop <-chan struct{}) {
	<-stop
}

func isProjected(obj any) bool {
	cm, ok := obj.(*corev1.ConfigMap)
	return ok && cm.Labels["project"] == "true"
}

func (p *projector) added(obj any) {
	cm := obj.(*corev1.ConfigMap)
	utilruntime.HandleError(os.WriteFile(filepath.Join(p.dir, cm.Name), []byte(cm.Data["text"]), 0o600)) // want `does file I/O`
}

func (p *projector) updated(oldObj, newObj any) {
	before, ok := oldObj.(*corev1.ConfigMap)
	if !ok {
		return
	}
	after, ok := newObj.(*corev1.ConfigMap)
	if !ok {
		return
	}
	path := filepath.Join(p.dir, after.Name)
	if before.ResourceVersion == after.ResourceVersion || after.Data["text"] == "" {
		klog.V(4).InfoS("nothing to write")
		return
	}
	if err := os.WriteFile(path, []byte(after.Data["text"]), 0o600); err != nil { // want `does file I/O`
		klog.ErrorS(err, "writing")
		return
	}
	klog.InfoS("wrote", "path", path)
}

func (p *projector) deleted(obj any) {
	cm := obj.(*corev1.ConfigMap)
	utilruntime.HandleError(os.RemoveAll(filepath.Join(p.dir, cm.Name))) // want `does file I/O`
}

// Package single has informers of one object, whose handlers hold up no other.
package single

import (
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/informers"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

type funcs = cache.ResourceEventHandlerFuncs

func filteredByName(cs kubernetes.Interface, name string) {
	informer := coreinformers.NewFilteredConfigMapInformer(cs, "default", 0, nil, func(o *metav1.ListOptions) {
		o.FieldSelector = fmt.Sprintf("metadata.name=%s", name)
	})
	_, _ = informer.AddEventHandler(funcs{AddFunc: func(any) { _ = os.Remove("state") }})
}

func singleObject(cs kubernetes.Interface, pod *corev1.Pod) {
	informer := coreinformers.NewFilteredPodInformer(cs, pod.Namespace, 0, nil, func(o *metav1.ListOptions) { *o = metav1.SingleObject(pod.ObjectMeta) })
	_, _ = informer.AddEventHandler(funcs{AddFunc: func(any) { _ = os.Remove("state") }})
}

func filteredByNamespace(cs kubernetes.Interface, namespace string) {
	informer := coreinformers.NewFilteredConfigMapInformer(cs, "", 0, nil, func(o *metav1.ListOptions) {
		o.FieldSelector = "metadata.namespace=" + namespace
	})
	_, _ = informer.AddEventHandler(funcs{AddFunc: func(any) { _ = os.Remove("state") }}) // want `add handler does file I/O`
}

func allButOne(cs kubernetes.Interface) {
	informer := coreinformers.NewFilteredConfigMapInformer(cs, "", 0, nil, func(o *metav1.ListOptions) {
		o.FieldSelector = "metadata.name!=kube-root-ca.crt"
	})
	_, _ = informer.AddEventHandler(funcs{AddFunc: func(any) { _ = os.Remove("state") }}) // want `add handler does file I/O`
}

func ownListWatch(cs kubernetes.Interface, pod *corev1.Pod) {
	selector := fields.OneTermEqualSelector(metav1.ObjectNameField, pod.Name)
	cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(cs.CoreV1().RESTClient(), "pods", pod.Namespace, selector),
		ObjectType:    pod,
		Handler:       funcs{AddFunc: func(any) { _ = os.Remove("state") }},
	})
}

func handlerInVariable(cs kubernetes.Interface, pod *corev1.Pod) {
	handler := funcs{AddFunc: func(any) { _ = os.Remove("state") }}
	cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(cs.CoreV1().RESTClient(), "pods", pod.Namespace, fields.OneTermEqualSelector("metadata.name", pod.Name)),
		Handler:       handler,
	})
}

type agent struct {
	name      string
	own, pods informers.SharedInformerFactory
}

func (a *agent) ownNode(o *metav1.ListOptions) { o.FieldSelector = "metadata.name=" + a.name }

func newAgent(cs kubernetes.Interface) *agent {
	a := &agent{pods: informers.NewSharedInformerFactory(cs, 0)}
	a.own = informers.NewSharedInformerFactoryWithOptions(cs, 0, informers.WithTweakListOptions(a.ownNode))
	return a
}

func (a *agent) watch() {
	_, _ = a.own.Core().V1().Nodes().Informer().AddEventHandler(nodeHandler{})
	both := funcs{AddFunc: func(any) { _ = os.Remove("state") }} // want `add handler does file I/O`
	_, _ = a.own.Core().V1().Nodes().Informer().AddEventHandler(both)
	_, _ = a.pods.Core().V1().Pods().Informer().AddEventHandler(both)
}

type nodeHandler struct{}

func (nodeHandler) OnAdd(any, bool)   { _ = os.Remove("state") }
func (nodeHandler) OnUpdate(_, _ any) {}
func (nodeHandler) OnDelete(any)      {}

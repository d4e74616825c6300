package copies

import (
	"context"
	"sort"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	appslisters "k8s.io/client-go/listers/apps/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func labelsOf(obj *metav1.ObjectMeta) map[string]string {
	if obj.Labels == nil {
		obj.Labels = map[string]string{}
	}
	return obj.Labels
}

func (c *controller) nilGuardThatMayRun() string {
	pod, _ := c.pods.Get("a")
	return labelsOf(&pod.ObjectMeta)["a"] // want `write to .Labels. in .labelsOf`
}

func (c *controller) nilGuardAfterLookup() string {
	pod, _ := c.pods.Get("a")
	if _, ok := pod.Labels["b"]; !ok {
		return ""
	}
	return labelsOf(&pod.ObjectMeta)["a"]
}

func serverGivesNamespacesLabels(namespaces corelisters.NamespaceLister, keys []string) (values []string) {
	ns, _ := namespaces.Get("a")
	for _, key := range keys {
		values = append(values, labelsOf(&ns.ObjectMeta)[key])
	}
	return values
}

func replicasOf(d *appsv1.Deployment) int32 {
	if d.Spec.Replicas == nil {
		d.Spec.Replicas = new(int32(1))
	}
	return *d.Spec.Replicas
}

func serverDefaultsReplicas(deployments appslisters.DeploymentNamespaceLister) int32 {
	d, _ := deployments.Get("a")
	return replicasOf(d)
}

func (c *controller) nilGuardOfSelectedPods() {
	pods, _ := c.pods.List(labels.SelectorFromSet(labels.Set{"app": "web"}))
	for _, pod := range pods {
		labelsOf(&pod.ObjectMeta)["a"] = "b" // want `^.pod. shares .* write to .Labels.`
	}
}

type listing struct {
	sorted bool
	limit  *int
}

func finalizersOf(pod *corev1.Pod, how listing) []string {
	if how.sorted {
		sort.Strings(pod.Finalizers)
	}
	return pod.Finalizers
}

func ownersOf(pod *corev1.Pod, less func(i, j int) bool, how *listing) []metav1.OwnerReference {
	if how != nil {
		sort.Slice(pod.OwnerReferences, less)
	}
	return pod.OwnerReferences
}

func (c *controller) optionExcludesSort() {
	pod, _ := c.pods.Get("a")
	finalizersOf(pod, listing{})
	finalizersOf(pod, listing{sorted: false})
	ownersOf(pod, nil, nil)
}

func (c *controller) optionSelectsSort() {
	pod, _ := c.pods.Get("a")
	finalizersOf(pod, listing{sorted: true}) // want `in .finalizersOf → sort.Strings`
}

func (c *controller) copiedWhenCalleeWillWrite(dryRun bool) {
	pod, _ := c.pods.Get("a")
	if !dryRun {
		pod = pod.DeepCopy()
	}
	evict(pod, dryRun)
}

func (c *controller) copyAskedForWhenNeeded(change bool) {
	pod := c.get("a", change)
	if change {
		pod.Spec.NodeName = ""
	}
}

func (c *controller) copiedByClosure(keys []string) {
	pod, _ := c.pods.Get("a")
	copied := false
	own := func() {
		if !copied {
			pod, copied = pod.DeepCopy(), true
		}
	}
	for _, key := range keys {
		own()
		delete(pod.Labels, key)
	}
}

func (c *controller) newObjectChangedAfterSecondTest() {
	pod, err := c.pods.Get("a")
	if apierrors.IsNotFound(err) {
		pod = &corev1.Pod{}
	} else if err != nil {
		return
	}
	if apierrors.IsNotFound(err) {
		pod.Name = "a"
	}
}

func (c *controller) newObjectChangedIfNoneExists() {
	existing, _ := c.pods.Get("a")
	pod := existing
	if existing == nil {
		pod = &corev1.Pod{}
	}
	if existing == nil {
		pod.Name = "a"
	}
}

func (c *controller) copiedIfCalleeReturnedOriginal() {
	cached, _ := c.pods.Get("a")
	pod := withLabel(cached, nil)
	if pod == cached {
		pod = pod.DeepCopy()
	}
	pod.Spec.NodeName = ""
}

func bound(pod *corev1.Pod) (*corev1.Pod, bool) {
	if pod.Spec.NodeName != "" {
		return pod, false
	}
	pod = pod.DeepCopy()
	pod.Spec.NodeName = "a"
	return pod, true
}

func (c *controller) changedOnlyIfCalleeCopied() {
	cached, _ := c.pods.Get("a")
	if pod, changed := bound(cached); changed {
		pod.Status.Phase = corev1.PodPending
	}
}

func (c *controller) changedAlsoIfCalleeDidNotCopy() {
	cached, _ := c.pods.Get("a")
	pod, _ := bound(cached)
	pod.Status.Phase = corev1.PodPending // want `^.pod. shares .* write to .Status.Phase.`
}

func (c *controller) copiedBeforeSecondDefer() {
	pod, err := c.pods.Get("a")
	defer func() { _ = pod.Name }()
	if err != nil {
		return
	}
	pod = pod.DeepCopy()
	defer func() { pod.Status.Reason = "" }()
}

func inheritable(obj metav1.Object) map[string]string { return obj.GetLabels() }

func unstructuredBehindInterface(lister cache.GenericLister) {
	obj, _ := lister.Get("a")
	delete(inheritable(obj.(*unstructured.Unstructured)), "a")
}

func typedBehindInterface(lister cache.GenericLister) {
	obj, _ := lister.Get("a")
	delete(inheritable(obj.(*corev1.Pod)), "a") // want `from .GenericLister.Get.*write to .Labels. `
}

// A generic lister is most often a dynamic informer's, whose objects copy their labels.
func kindOfGenericListerIsUnknown(lister cache.GenericLister) {
	obj, _ := lister.Get("a")
	m, _ := meta.Accessor(obj)
	delete(m.GetLabels(), "a")
}

func (c *controller) parentOfSubresource(ctx context.Context, api client.Client) error {
	pod, _ := c.pods.Get("a")
	return api.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{})
}

func (c *controller) subresourceWithBody(ctx context.Context, api client.Client, scale client.Object) error {
	pod, _ := c.pods.Get("a")
	return api.SubResource("scale").Update(ctx, pod, client.WithSubResourceBody(scale))
}

func (c *controller) newItemBesideCachedOnes() {
	pods, _ := c.pods.List(labels.Everything())
	pods = append(pods, &corev1.Pod{})
	pods[len(pods)-1].Name = "a"
}

func (c *controller) testOfOneItemSaysNothingOfAnother() {
	pods, _ := c.pods.List(labels.Everything())
	for _, leaving := range pods {
		for _, pod := range pods {
			if leaving.DeletionTimestamp != nil && pod.DeletionTimestamp == nil {
				pod.Labels["replaces"] = leaving.Name // want `^.pod. shares .* write to .Labels.`
			}
		}
	}
}

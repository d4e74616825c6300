// Package writes has one function for each way to write, or not to write, into a cached object.
package writes

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sort"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic/dynamiclister"
	"k8s.io/client-go/kubernetes"
	appslisters "k8s.io/client-go/listers/apps/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

type controller struct {
	cs          kubernetes.Interface
	client      client.Client
	pods        corelisters.PodNamespaceLister
	services    corelisters.ServiceNamespaceLister
	deployments appslisters.DeploymentNamespaceLister
	objects     dynamiclister.Lister
}

func (c *controller) oneFindingForManyWrites() {
	pod, _ := c.pods.Get("a")
	if pod.Labels == nil {
		pod.Labels = map[string]string{} // want `the write to .Labels. `
	}
	pod.Labels["a"] = "b"
	pod.Spec.NodeName = ""
}

func (c *controller) throughPointerField() {
	d, _ := c.deployments.Get("a")
	spec := d.Spec
	*spec.Replicas++ // want `.spec. shares memory .* the write to .Spec.Replicas. `
}

func (c *controller) pointerFieldReplaced() {
	d, _ := c.deployments.Get("a")
	spec := d.Spec
	spec.Replicas = new(*spec.Replicas)
	*spec.Replicas++
}

func (c *controller) rangeValueSharesItsSlices() {
	pod, _ := c.pods.Get("a")
	for _, container := range pod.Spec.Containers {
		container.Image = ""
		container.Env[0].Value = "" // want `the write to .Spec.Containers.Env.Value. `
	}
}

func (c *controller) mapSharedWithNewObject() *corev1.Pod {
	d, _ := c.deployments.Get("a")
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: d.Spec.Template.Labels}, Spec: d.Spec.Template.Spec}
	pod.Name, pod.Spec.NodeName = "a", "b"
	pod.Labels["owner"] = d.Name // want `the write to .Spec.Template.Labels. `
	return pod
}

func (c *controller) mapSharedBySetter(pod *corev1.Pod) {
	d, _ := c.deployments.Get("a")
	pod.SetLabels(d.GetLabels())
	pod.Labels["owner"] = d.Name // want `^.pod. shares .* write to .Labels.`
}

func (c *controller) mapPutOnDeepCopy() {
	d, _ := c.deployments.Get("a")
	next := d.DeepCopy()
	next.Spec.Template.Labels = d.Spec.Selector.MatchLabels
	next.Labels["a"] = "b"
	next.Spec.Template.Labels["a"] = "b" // want `the write to .Spec.Selector.MatchLabels. `
}

func (c *controller) shallowCopyWithOwnMap() {
	cached, _ := c.pods.Get("a")
	pod := *cached
	p := &pod
	p.Labels = maps.Clone(pod.Labels)
	pod.Labels["a"] = "b"
	pod.SetAnnotations(map[string]string{})
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "a", "b")
}

func (c *controller) clonedSliceSharesDeeper() {
	pod, _ := c.pods.Get("a")
	containers := slices.Clone(pod.Spec.Containers)
	containers[0].Image = ""
	clear(containers[0].Resources.Limits) // want `the write to .Spec.Containers.Resources.Limits. `
}

func (c *controller) sortInPlace() {
	pod, _ := c.pods.Get("a")
	sort.Strings(pod.Finalizers) // want `the write to .Finalizers. in .sort.Strings. `
}

func (c *controller) sortOwnCopy() {
	pod, _ := c.pods.Get("a")
	sort.Strings(append([]string(nil), pod.Finalizers...))
	names := make([]string, len(pod.Finalizers))
	copy(names, pod.Finalizers)
	slices.Sort(names)
}

func (c *controller) appendOverTail(i int) []string {
	pod, _ := c.pods.Get("a")
	return append(pod.Finalizers[:i], pod.Finalizers[i+1:]...) // want `the write to .Finalizers. `
}

func (c *controller) filterInPlace() []string {
	pod, _ := c.pods.Get("a")
	kept := pod.Finalizers[:0]
	for _, f := range pod.Finalizers {
		if f != "a" {
			kept = append(kept, f) // want `^.kept. shares .* write to .Finalizers.`
		}
	}
	return kept
}

// Neither append changes an element that another reader can see.
func (c *controller) appendPastEnd() ([]string, []string) {
	pod, _ := c.pods.Get("a")
	return append(pod.Finalizers, "a"), append(pod.Finalizers[:0:0], "a")
}

func (c *controller) deleteInPlace() []string {
	pod, _ := c.pods.Get("a")
	return slices.DeleteFunc(pod.Finalizers, func(f string) bool { return f == "a" }) // want `in .slices.DeleteFunc`
}

func (c *controller) conditionOnCopiedStatus() {
	svc, _ := c.services.Get("a")
	status := svc.Status
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{Type: "Ready"}) // want `.Status.Conditions. in .meta.SetStatusCondition`
}

func (c *controller) conditionOnDeepCopiedStatus() {
	svc, _ := c.services.Get("a")
	status := svc.Status.DeepCopy()
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{Type: "Ready"})
}

func (c *controller) foundCondition() {
	svc, _ := c.services.Get("a")
	if ready := meta.FindStatusCondition(svc.Status.Conditions, "Ready"); ready != nil {
		ready.Reason = "" // want `the write to .Status.Conditions.Reason. `
	}
}

func (c *controller) finalizer() {
	pod, _ := c.pods.Get("a")
	controllerutil.AddFinalizer(pod, "a") // want `in .controllerutil.AddFinalizer`
}

func (c *controller) owner(mine *corev1.Secret) {
	pod, _ := c.pods.Get("a")
	_ = ctrl.SetControllerReference(pod, mine, nil)
	_ = ctrl.SetControllerReference(mine, pod, nil) // want `the write to .OwnerReferences.`
}

func (c *controller) decodeInto(data []byte) {
	pod, _ := c.pods.Get("a")
	_ = json.Unmarshal(data, &pod.Spec) // want `the write to .Spec. in .json.Unmarshal`
}

func (c *controller) deepCopyInto() {
	cached, _ := c.pods.Get("a")
	pod := *cached
	cached.DeepCopyInto(&pod)
	pod.Labels["a"] = "b"
}

func (c *controller) replyDecodedIntoArgument(ctx context.Context) error {
	pod, _ := c.pods.Get("a")
	return c.client.Status().Update(ctx, pod) // want `so the reply that Update decodes into it reaches`
}

func (c *controller) readIntoByHelper(ctx context.Context) {
	pod, _ := c.pods.Get("a")
	_, _ = controllerutil.CreateOrUpdate(ctx, c.client, pod, nil) // want `the reply that controllerutil.CreateOrUpdate decodes`
}

func (c *controller) argumentOnlySent(ctx context.Context) error {
	pod, _ := c.pods.Get("a")
	_, _ = c.cs.CoreV1().Pods("a").Update(ctx, pod, metav1.UpdateOptions{})
	return c.client.Delete(ctx, pod)
}

func (c *controller) nestedField() {
	u, _ := c.objects.Get("a")
	unstructured.RemoveNestedField(u.Object, "status") // want `in .unstructured.RemoveNestedField`
}

func (c *controller) nestedMap() {
	u, _ := c.objects.Get("a")
	copied, _, _ := unstructured.NestedMap(u.Object, "spec")
	copied["a"] = "b"
	delete(u.GetLabels(), "a")
	spec, _, _ := unstructured.NestedFieldNoCopy(u.UnstructuredContent(), "spec")
	spec.(map[string]any)["a"] = "b" // want `^.spec. shares .* write to .Object.`
}

func dropLabel(obj metav1.Object) { delete(obj.GetLabels(), "a") }

func (c *controller) labelsBehindInterface() {
	u, _ := c.objects.Get("a")
	dropLabel(u)
	pod, _ := c.pods.Get("a")
	dropLabel(pod) // want `.Labels. in .dropLabel`
}

func (c *controller) accessor() {
	d, _ := c.deployments.Get("a")
	m, _ := meta.Accessor(d)
	m.SetNamespace("b") // want `the write to .Namespace. `
}

func (c *controller) wholeObject(desired *appsv1.Deployment) {
	d, _ := c.deployments.Get("a")
	*d = *desired // want `so the write to it reaches`
}

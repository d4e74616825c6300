package fix

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"example.com/testdata/noopwrite/api"
)

var (
	measure func() int32
	count   int32
)

func onlyStatus(ctx context.Context, c client.Client, db *api.Database) error {
	db.Status.Phase = "Ready"
	return c.Update(ctx, db) // want "ignores the status"
}

func onlyStatusByClientset(ctx context.Context, pods typedcore.PodInterface, pod *corev1.Pod) error {
	pod.Status.Message = "drained"
	_, err := pods.Update(ctx, pod, metav1.UpdateOptions{}) // want "ignores the status"
	return err
}

func onlySpec(ctx context.Context, c client.Client, db *api.Database) error {
	db.Spec.Size = 3
	return c.Status().Update(ctx, db) // want "writes only the status"
}

func bothHalves(ctx context.Context, c client.Client, db *api.Database) error {
	controllerutil.AddFinalizer(db, "example.com/drop")
	db.Status.Phase = "Provisioning"
	return c.Update(ctx, db) // want "ignores the status"
}

func bothHalvesWithErrInScope(ctx context.Context, c client.Client, db *api.Database) (err error) {
	db.Spec.Size = 3
	db.Status.Phase = "Provisioning"
	return c.Update(ctx, db) // want "ignores the status"
}

func bothHalvesStatusFirst(ctx context.Context, c client.Client, db *api.Database) error {
	db.Status.Phase = "Growing"
	db.Spec.Size = 3
	return c.Status().Update(ctx, db) // want "writes only the status"
}

func save(ctx context.Context, c client.Client, db *api.Database) error { return c.Update(ctx, db) }

func helperWrites(ctx context.Context, c client.Client, db *api.Database) error {
	db.Status.Phase = "Ready"
	return save(ctx, c, db) // want "ignores the status"
}

func overwritten(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var db api.Database
	if err := c.Get(ctx, key, &db); err != nil {
		return err
	}
	db.Spec.Size = 3
	db.Status.Phase = "Growing"
	if err := c.Update(ctx, &db); err != nil { // want "overwrites the change"
		return err
	}
	return c.Status().Update(ctx, &db)
}

func overwrittenAndComputed(ctx context.Context, c client.Client, db *api.Database) error {
	db.Status.Phase = db.ResourceVersion
	if err := c.Update(ctx, db); err != nil { // want "overwrites the change"
		return err
	}
	return c.Status().Update(ctx, db)
}

func overwrittenWithOtherWork(ctx context.Context, c client.Client, db *api.Database) error {
	if measure() > 0 {
		db.Status.Phase = "Growing"
	}
	if err := c.Update(ctx, db); err != nil { // want "overwrites the change"
		return err
	}
	return c.Status().Update(ctx, db)
}

func overwrittenInOtherBlock(ctx context.Context, c client.Client, db *api.Database) error {
	db.Status.Phase = "Growing"
	if err := c.Update(ctx, db); err == nil { // want "overwrites the change"
		return c.Status().Update(ctx, db)
	}
	return nil
}

func overwrittenOrSetOtherwise(ctx context.Context, c client.Client, db *api.Database) error {
	db.Status.Phase = "Growing"
	if count > 0 {
		_ = c.Update(ctx, db) // want "overwrites the change"
	} else {
		db.Status.Phase = "Ready"
	}
	return c.Status().Update(ctx, db)
}

func overwrittenAndHidden(ctx context.Context, c client.Client, db *api.Database) error {
	db.Spec.Size = count
	count := measure()
	klog.Info(count)
	if err := c.Status().Update(ctx, db); err != nil { // want "overwrites the change"
		return err
	}
	return c.Update(ctx, db)
}

func overwrittenOrSkipped(ctx context.Context, c client.Client) {
	var list corev1.PodList
	_ = c.List(ctx, &list)
	for i := range list.Items {
		pod := &list.Items[i]
		pod.Status.Message = "drained"
		if err := c.Update(ctx, pod); err != nil { // want "overwrites the change"
			continue
		}
		_ = c.Status().Update(ctx, pod)
	}
	klog.Info(list)
}

func secondName(ctx context.Context, c client.Client, node *corev1.Node) error {
	original := node
	node.Spec.Unschedulable = true
	return c.Patch(ctx, node, client.MergeFrom(original)) // want "with itself"
}

func noCopyBeforeRead(ctx context.Context, c client.Client, key client.ObjectKey) error {
	node := &corev1.Node{}
	patch := client.MergeFrom(node)
	if err := c.Get(ctx, key, node); err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	return c.Patch(ctx, node, patch) // want "with itself"
}

func noCopyForManyPatches(ctx context.Context, c client.Client, node *corev1.Node) {
	patch := client.MergeFrom(node)
	for _, cordon := range []bool{true, false} {
		node.Spec.Unschedulable = cordon
		_ = c.Patch(ctx, node, patch) // want "with itself"
	}
}

func noCopy(ctx context.Context, c client.Client, node *corev1.Node) error {
	patch := client.MergeFrom(node)
	node.Spec.Unschedulable = true
	return c.Patch(ctx, node, patch) // want "with itself"
}

func noCopyInline(ctx context.Context, c client.Client, obj client.Object) error {
	controllerutil.AddFinalizer(obj, "example.com/drop")
	return c.Patch(ctx, obj, client.MergeFrom(obj)) // want "with itself"
}

func noCopyAndNoChange(ctx context.Context, c client.Client, node *corev1.Node) error {
	return c.Patch(ctx, node, client.MergeFrom(node)) // want "with itself"
}

func lateCopy(ctx context.Context, c client.Client, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	base := node.DeepCopy()
	return c.Patch(ctx, node, client.MergeFrom(base)) // want "copied after the change"
}

func lateCopyInline(ctx context.Context, c client.Client, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	count = measure()
	return c.Patch(ctx, node, client.MergeFrom(node.DeepCopy())) // want "copied after the change"
}

func lateCopyWithOtherUse(ctx context.Context, c client.Client, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	base := node.DeepCopy()
	klog.InfoS("Cordoning", "node", base)
	return c.Patch(ctx, node, client.MergeFrom(base)) // want "copied after the change"
}

func lateCopyInOtherBlock(ctx context.Context, c client.Client, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	if count > 0 {
		return c.Patch(ctx, node, client.MergeFrom(node.DeepCopy())) // want "copied after the change"
	}
	return nil
}

func lateCopyAfterTest(ctx context.Context, c client.Client, node *corev1.Node) error {
	if controllerutil.AddFinalizer(node, "example.com/drain") {
		return c.Patch(ctx, node, client.MergeFrom(node.DeepCopy())) // want "copied after the change"
	}
	return nil
}

func lateCopyInLoop(ctx context.Context, c client.Client, node *corev1.Node) {
	node.Spec.Unschedulable = true
	for range count {
		_ = c.Patch(ctx, node, client.MergeFrom(node.DeepCopy())) // want "copied after the change"
	}
}

func assignedOutside(ctx context.Context, c client.Client, cm *corev1.ConfigMap, data map[string]string) error {
	cm.Data = data
	_, err := controllerutil.CreateOrUpdate(ctx, c, cm, func() error { // want "outside the mutate func"
		return nil
	})
	return err
}

func inLiteral(ctx context.Context, c client.Client, ports []corev1.ServicePort, labels map[string]string) error {
	svc := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		// What it serves.
		Spec: corev1.ServiceSpec{
			Ports: ports, // sorted
			// Only the current pods.
			Selector: labels,
		},
	}
	_, err := ctrl.CreateOrUpdate(ctx, c, svc, func() error { // want "`svc.Spec.Ports` is set outside"
		return nil
	})
	return err
}

func desired(data map[string]string) *corev1.ConfigMap { return &corev1.ConfigMap{Data: data} }

func builtByHelper(ctx context.Context, c client.Client, data map[string]string) error {
	cm := desired(data)
	_, err := controllerutil.CreateOrPatch(ctx, c, cm, func() error { return nil }) // want "`cm.Data` is set outside"
	return err
}

func noMutate(ctx context.Context, c client.Client, data map[string]string) error {
	cm := &corev1.ConfigMap{Data: data}
	_, err := controllerutil.CreateOrUpdate(ctx, c, cm, nil) // want "`cm.Data` is set outside"
	return err
}

func lateCopyLeavesOut(ctx context.Context, c client.Client, node *corev1.Node) error {
	node.Spec.Taints = nil
	klog.InfoS("Cordoning", "node", node)
	base := node.DeepCopy()
	node.Spec.Unschedulable = true
	return c.Patch(ctx, node, client.MergeFrom(base)) // want "copied after the change"
}

func noCopyAndOtherWrite(ctx context.Context, c, staging client.Client, node *corev1.Node) error {
	patch := client.MergeFrom(node)
	node.Spec.ProviderID = "staging"
	if err := staging.Create(ctx, node.DeepCopy()); err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	return c.Patch(ctx, node, patch) // want "with itself"
}

func lateCopyAfterRedaction(ctx context.Context, c client.Client, node *corev1.Node) error {
	node.Annotations["token"] = "***"
	klog.Info(node.Annotations)
	node.Spec.Unschedulable = true
	base := node.DeepCopy()
	return c.Patch(ctx, node, client.MergeFrom(base)) // want "copied after the change"
}

func noCopyForDeferredPatch(ctx context.Context, c client.Client, node *corev1.Node) {
	patch := client.MergeFrom(node)
	node.Spec.Unschedulable = true
	defer c.Patch(ctx, node, patch) // want "with itself"
}

func fill(cm *corev1.ConfigMap, data map[string]string) (changed bool) {
	changed = len(cm.Data) != len(data)
	cm.Data = data
	return changed
}

func resultIsUsed(ctx context.Context, c client.Client, cm *corev1.ConfigMap, data map[string]string) (changed bool, err error) {
	changed = fill(cm, data)
	if changed {
		klog.InfoS("The data has changed")
	}
	_, err = controllerutil.CreateOrUpdate(ctx, c, cm, func() error { return nil }) // want "`cm.Data` is set outside"
	return changed, err
}

func upsertsInLiteral(ctx context.Context, c client.Client, cm *corev1.ConfigMap, data map[string]string) error {
	cm.Data = data
	return func() error { // want "`cm.Data` is set outside"
		_, err := controllerutil.CreateOrUpdate(ctx, c, cm, func() error { return nil })
		return err
	}()
}

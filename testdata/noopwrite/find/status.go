package find

import (
	"context"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"example.com/testdata/noopwrite/api"
)

func statusByPlainPatch(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	patch := client.MergeFrom(pod.DeepCopy())
	status := &pod.Status
	status.Message = "drained"
	return c.Patch(ctx, pod, patch) // want "`Patch` ignores the status of this kind, so the change to `pod.Status.Message`"
}

func statusSetByMethod(ctx context.Context, c client.Client, db *api.Database) error {
	db.MarkReady()
	klog.InfoS("Ready", "conditions", db.Status.Conditions)
	return c.Update(ctx, db) // want "ignores the status .* `db.Status.Conditions`"
}

func save(ctx context.Context, c client.Client, obj client.Object) error { return c.Update(ctx, obj) }

func saveStatus(ctx context.Context, c client.Client, obj client.Object) error {
	return c.Status().Update(ctx, obj)
}

func statusSentByHelper(ctx context.Context, c client.Client, db *api.Database) error {
	db.Status.Phase = "Ready"
	return save(ctx, c, db) // want "`save` ignores the status"
}

func statusSentRightByHelper(ctx context.Context, c client.Client, db *api.Database) error {
	db.Status.Phase = "Ready"
	return saveStatus(ctx, c, db)
}

func statusInRetry(ctx context.Context, c client.Client, key client.ObjectKey, status api.Status) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var db api.Database
		if err := c.Get(ctx, key, &db); err != nil {
			return err
		}
		db.Status = status
		return c.Update(ctx, &db) // want "the change to `db.Status` is dropped"
	})
}

func kindWithoutSubresource(ctx context.Context, c client.Client, backup *api.Backup) error {
	backup.Status.Phase = "Done"
	return c.Update(ctx, backup)
}

func statusOnlyKept(ctx context.Context, c client.Client, desired, existing *api.Database) error {
	desired.Spec.Size = 3
	desired.Status = existing.Status
	return c.Update(ctx, desired)
}

func overwrittenOnOnePath(ctx context.Context, c client.Client, db *api.Database) error {
	db.Status.Phase = "Provisioning"
	if controllerutil.AddFinalizer(db, "example.com/drop") {
		if err := c.Update(ctx, db); err != nil { // want "the reply to `Update` overwrites the change to `db.Status.Phase`"
			return err
		}
	}
	return c.Status().Update(ctx, db)
}

func finalizerOverwritten(ctx context.Context, c client.Client, db *api.Database) error {
	controllerutil.RemoveFinalizer(db, "example.com/drop")
	if err := c.Status().Update(ctx, db); err != nil { // want "overwrites the change to `db.Finalizers`"
		return err
	}
	return c.Update(ctx, db)
}

func leftToNextReconcile(ctx context.Context, c client.Client, db *api.Database) error {
	db.Status.Phase = "Provisioning"
	if controllerutil.AddFinalizer(db, "example.com/drop") {
		return c.Update(ctx, db)
	}
	return c.Status().Update(ctx, db)
}

func statusPutBack(ctx context.Context, c client.Client, db *api.Database) error {
	db.Status.Phase = "Ready"
	status := db.Status
	if err := c.Update(ctx, db); err != nil {
		return err
	}
	db.Status = status
	return c.Status().Update(ctx, db)
}

func statusCopiedToReply(ctx context.Context, pods typedcore.PodInterface, pod *corev1.Pod) error {
	pod.Status.Message = "drained"
	updated, err := pods.Update(ctx, pod, metav1.UpdateOptions{})
	if err != nil {
		return err
	}
	updated.Status = pod.Status
	_, err = pods.UpdateStatus(ctx, updated, metav1.UpdateOptions{})
	return err
}

func labelOfDeployment(ctx context.Context, c client.Client, dep *appsv1.Deployment) error {
	metav1.SetMetaDataLabel(&dep.ObjectMeta, "example.com/ready", "true")
	return c.SubResource("status").Update(ctx, dep) // want "writes only the status, so the change to `dep.Labels`"
}

func annotationOfPod(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "example.com/ready", "true")
	return c.Status().Update(ctx, pod)
}

func otherSubresource(ctx context.Context, c client.Client, pod *corev1.Pod, containers []corev1.Container) error {
	pod.Spec.Containers = containers
	return c.SubResource("resize").Update(ctx, pod)
}

func isLarge(db *api.Database) bool { return db.Spec.Size > 2 }

func defaultForThisReconcile(ctx context.Context, c client.Client, db *api.Database) error {
	db.Spec.Size = max(db.Spec.Size, 1)
	if isLarge(db) {
		db.Status.Phase = "Large"
	}
	return c.Status().Update(ctx, db)
}

func handedToUnknownCode(ctx context.Context, c client.Client, db *api.Database, store func(client.Object)) error {
	db.Spec.Size = 3
	store(db)
	return c.Status().Update(ctx, db)
}

func helperOfTests(t *testing.T, fake client.Client, db *api.Database) error {
	db.Status.Phase = "Ready"
	return fake.Update(t.Context(), db)
}

func statusWriteIsDeferred(ctx context.Context, c client.Client, db *api.Database) (err error) {
	defer func() { err = c.Status().Update(ctx, db) }()
	db.Spec.Size = 1
	return nil
}

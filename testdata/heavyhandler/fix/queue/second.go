package queue

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// secondFile uses the type that the fix of another file has declared.
func secondFile(ctx context.Context, secrets typedcore.SecretInterface) funcs {
	return funcs{AddFunc: func(obj any) {
		if err := secrets.Delete(ctx, obj.(*corev1.Pod).Name, metav1.DeleteOptions{}); err != nil { // want `writes .*SecretInterface.Delete`
			klog.ErrorS(err, "Deleting the secret")
		}
	}}
}

func deletesByHelper(ctx context.Context, services typedcore.ServiceInterface) funcs {
	return funcs{DeleteFunc: func(obj any) {
		if err := removeService(ctx, services, obj); err != nil { // want `removeService → ServiceInterface.Delete`
			klog.ErrorS(err, "Deleting the service")
		}
	}}
}

func removeService(ctx context.Context, services typedcore.ServiceInterface, obj any) error {
	name, err := cache.DeletionHandlingObjectToName(obj)
	if err != nil {
		return err
	}
	return services.Delete(ctx, name.Name, metav1.DeleteOptions{})
}

func sortsErrorsBySwitch(ctx context.Context, nodes typedcore.NodeInterface) funcs {
	return funcs{AddFunc: func(obj any) {
		_, err := nodes.Update(ctx, obj.(*corev1.Node), metav1.UpdateOptions{}) // want `writes .*NodeInterface.Update`
		switch {
		case err == nil:
		case apierrors.IsConflict(err):
			klog.V(4).InfoS("The node is out of date")
		default:
			klog.ErrorS(err, "Updating the node")
		}
	}}
}

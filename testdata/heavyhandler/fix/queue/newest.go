// Package queue has handlers whose work goes to a new queue.
package queue

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"example.com/testdata/heavyhandler/store"
)

type funcs = cache.ResourceEventHandlerFuncs

// keeper has no queue and no Run method, and is registered in another file.
type keeper struct {
	cs kubernetes.Interface
}

func (k *keeper) patches(obj any) {
	pod, ok := obj.(*corev1.Pod)
	if !ok || pod.Status.PodIP == "" {
		return
	}
	// The newest address must stay.
	patch := fmt.Appendf(nil, `{"data":{%q:%q}}`, pod.Name, pod.Status.PodIP)
	_, err := k.cs.CoreV1().ConfigMaps(pod.Namespace).Patch(context.TODO(), "addresses", types.MergePatchType, patch, metav1.PatchOptions{}) // want `patches. writes .*ConfigMapInterface.Patch`
	if apierrors.IsNotFound(err) {
		klog.InfoS("There is no address book")
	} else if err != nil {
		klog.ErrorS(err, "Recording the address")
	}
}

func (k *keeper) deletesEachClaim(obj any) {
	set, ok := obj.(*appsv1.StatefulSet)
	if !ok {
		return
	}
	for ordinal := range set.Status.Replicas {
		name := fmt.Sprintf("scratch-%s-%d", set.Name, ordinal)
		err := k.cs.CoreV1().PersistentVolumeClaims(set.Namespace).Delete(context.TODO(), name, metav1.DeleteOptions{}) // want `deletesEachClaim. writes .*PersistentVolumeClaimInterface.Delete`
		if err != nil && !apierrors.IsNotFound(err) {
			klog.ErrorS(err, "Deleting a claim")
			continue
		}
		klog.InfoS("Deleted a claim", "name", name)
	}
}

func (k *keeper) shareHelper(ctx context.Context) funcs {
	return funcs{
		AddFunc:    func(obj any) { k.release(ctx, obj) }, // want `\(.keeper.release → ServiceInterface.Get.\), as does the update handler`
		UpdateFunc: func(_, latest any) { k.release(ctx, latest) },
	}
}

func (k *keeper) release(ctx context.Context, obj any) {
	pod, ok := obj.(*corev1.Pod)
	if !ok {
		return
	}
	service, err := k.cs.CoreV1().Services(pod.Namespace).Get(ctx, pod.Name, metav1.GetOptions{})
	if err != nil {
		klog.ErrorS(err, "Getting the service")
		return
	}
	service.Finalizers = nil
	if _, err := k.cs.CoreV1().Services(pod.Namespace).Update(ctx, service, metav1.UpdateOptions{}); err != nil {
		klog.ErrorS(err, "Releasing the service")
	}
}

// The removal stays, as it must be in order with the add handler. The read need not wait for it.
func (k *keeper) readsBesideWhatStays(ctx context.Context, active *store.Set) funcs {
	return funcs{
		AddFunc: func(obj any) { active.Add(obj) },
		DeleteFunc: func(obj any) {
			pods, err := k.cs.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + obj.(*corev1.Node).Name}) // want `reads .*PodInterface.List`
			if err != nil {
				klog.ErrorS(err, "Listing the pods")
			}
			for _, pod := range pods.Items {
				klog.InfoS("Orphaned", "pod", pod.Name)
			}

			key, err := cache.DeletionHandlingMetaNamespaceKeyFunc(obj)
			if err == nil {
				store.Save(key) // want `store.Save → os.WriteFile`
				active.Remove(obj)
			}
		},
	}
}

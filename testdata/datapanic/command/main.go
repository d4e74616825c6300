// Command command fails early at start-up, and again in its main loop.
package main

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
)

func main() {
	ctx := context.Background()
	cs := kubernetes.NewForConfigOrDie(ctrl.GetConfigOrDie())
	klog.Info(limit(ctx, cs))
	for tries := 0; ; tries++ {
		_, err := cs.CoreV1().Namespaces().Get(ctx, "home", metav1.GetOptions{})
		if err == nil {
			break
		}
		if tries == 5 {
			klog.Fatal(err)
		}
		time.Sleep(time.Second)
	}
	for range time.Tick(time.Minute) {
		if _, err := cs.CoreV1().Pods("home").List(ctx, metav1.ListOptions{}); err != nil {
			klog.Fatal(err) // want `klog.Fatal`
		}
	}
}

func limit(ctx context.Context, cs kubernetes.Interface) resource.Quantity {
	cm, err := cs.CoreV1().ConfigMaps("home").Get(ctx, "settings", metav1.GetOptions{})
	if err != nil {
		klog.Fatal(err)
	}
	return resource.MustParse(cm.Data["limit"])
}

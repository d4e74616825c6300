// Command demo is a small operator that puts idle Deployments to sleep and wakes
// them again. It compiles, it works on a quiet cluster, and it has each of the
// faults that ctrlvet finds. Run "make demo" to see them.
package main

import (
	"context"
	"flag"
	"os"
	"os/signal"
	"time"

	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
)

func main() {
	kubeconfig := flag.String("kubeconfig", "", "path to a kubeconfig; empty inside a cluster")
	flag.Parse()

	// Dying at start-up is fine: no object in the cluster decides it.
	config, err := clientcmd.BuildConfigFromFlags("", *kubeconfig)
	if err != nil {
		klog.Fatalf("reading the kubeconfig: %v", err)
	}
	client := kubernetes.NewForConfigOrDie(config)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	factory := informers.NewSharedInformerFactory(client, 10*time.Minute)
	controller, err := NewController(client, factory.Apps().V1().Deployments())
	if err != nil {
		klog.Fatalf("creating the controller: %v", err)
	}
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	controller.Run(ctx)
}

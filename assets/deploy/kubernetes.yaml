# Each pod is a server of its own, at http://aquarium-N.aquarium:8080. Set the image and both tokens first.
apiVersion: v1
kind: Secret
metadata:
  name: aquarium
stringData:
  # A server refuses to start with these, since they have spaces.
  AQUARIUM_TOKEN: replace this with a long random value
  AQUARIUM_VIEWER_TOKEN: replace this with sha256:DIGEST, the digest of another
---
apiVersion: v1
kind: Service
metadata:
  name: aquarium
spec:
  # A session lives in one pod, so nothing may balance between them.
  clusterIP: None
  selector:
    app.kubernetes.io/name: aquarium
  ports:
    - name: http
      port: 8080
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: aquarium
spec:
  serviceName: aquarium
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: aquarium
  template:
    metadata:
      labels:
        app.kubernetes.io/name: aquarium
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: aquarium
          image: aquarium:0.1.0
          args:
            - --max-sessions=8
            - --idle-timeout=1h
            - --allow-host=$(POD).aquarium
            - --allow-host=$(POD).aquarium.$(NAMESPACE).svc.cluster.local
          env:
            - name: POD
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
          envFrom:
            - secretRef:
                name: aquarium
          ports:
            - name: http
              containerPort: 8080
          # Only the port, so that one stuck session does not cut the others off.
          readinessProbe:
            tcpSocket: { port: http }
            periodSeconds: 5
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 30
          # One that stays stuck for two minutes does restart the pod, and so ends the others.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 20
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 6Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: profiles, mountPath: /data }
            - { name: work, mountPath: /work }
            - { name: tmp, mountPath: /tmp }
            - { name: shm, mountPath: /dev/shm }
      volumes:
        - name: tmp
          emptyDir: {}
        - name: shm
          emptyDir: { medium: Memory, sizeLimit: 1Gi }
  volumeClaimTemplates:
    - metadata:
        name: profiles
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 5Gi }
    - metadata:
        name: work
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 5Gi }

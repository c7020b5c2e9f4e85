import AVFoundation
import Combine
import Mrt
import UIKit

/// Publishes the digit that the camera sees.
final class Camera: NSObject, ObservableObject, AVCaptureVideoDataOutputSampleBufferDelegate {
  static let model = Bundle.main.url(forResource: "digits", withExtension: "ptl")!

  @Published private(set) var text = ""

  private let capture = AVCaptureSession()
  private let queue = DispatchQueue(label: "camera")
  private var classifier: Classifier?
  private var memoryWarnings: AnyCancellable?

  func start() {
    do {
      guard let device = AVCaptureDevice.default(for: .video) else {
        text = "No camera"
        return
      }
      let classifier = try Classifier(model: Self.model)
      self.classifier = classifier
      memoryWarnings = NotificationCenter.default
        .publisher(for: UIApplication.didReceiveMemoryWarningNotification)
        .sink { _ in try? classifier.session.trim() }

      let output = AVCaptureVideoDataOutput()
      output.setSampleBufferDelegate(self, queue: queue)
      capture.addInput(try AVCaptureDeviceInput(device: device))
      capture.addOutput(output)
      queue.async { self.capture.startRunning() }
    } catch {
      text = error.localizedDescription
    }
  }

  func captureOutput(
    _: AVCaptureOutput, didOutput sample: CMSampleBuffer, from _: AVCaptureConnection
  ) {
    guard let pixels = sample.imageBuffer, let classifier else { return }
    let digit = try? Frame.reading(pixels) {
      var frame = $0
      frame.turn = 90  // The sensor lies on its side.
      return try classifier.classify(frame)
    }
    DispatchQueue.main.async { self.text = digit.map { "\($0)" } ?? "?" }
  }
}

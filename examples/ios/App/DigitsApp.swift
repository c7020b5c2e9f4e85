import SwiftUI

@main
struct DigitsApp: App {
  @StateObject private var camera = Camera()

  var body: some Scene {
    WindowGroup { Text(camera.text).font(.largeTitle).onAppear(perform: camera.start) }
  }
}

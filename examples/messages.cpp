// Routing short messages to the right desk, from a few sentences in memory.

#include <perceptron/classifier.hpp>

namespace pc = perceptron;

int main() {
  const pc::Table messages =
      pc::make_table({"message", "desk"}, {{"my new card has still not arrived", "delivery"},
                                           {"when will the card be delivered?", "delivery"},
                                           {"nothing came in the post this week", "delivery"},
                                           {"I was charged twice for one coffee", "billing"},
                                           {"why is there a fee on my statement?", "billing"},
                                           {"please refund this charge", "billing"},
                                           {"I forgot my password", "access"},
                                           {"the app will not let me log in", "access"},
                                           {"my account is locked after three tries", "access"}});
  pc::Classifier classifier;
  classifier.fit(messages);
  std::cout << classifier.predict({"my card has not arrived"}) << '\n';  // delivery

  const Eigen::VectorXd chances = classifier.probabilities({"please refund the fees"});
  for (pc::Index k = 0; k < chances.size(); ++k) std::cout << classifier.classes()[k] << ' ' << chances[k] << '\n';
}

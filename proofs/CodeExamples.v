(* The hypotheses of the theorems about codes can be met. *)
From Coq Require Import Lra Lia.
From Verify Require Import BlockCodes.
Import ListNotations.
Open Scope R_scope.

(* 0, 10, 110 and 111, for the pairs of two letters. *)
Definition pair_code : code.
Proof.
  refine (Build_code 2 2 2 [[0]; [1; 0]; [1; 1; 0]; [1; 1; 1]]%nat _ eq_refl _); [lia|].
  intros w chosen digit. simpl in chosen. intuition subst; simpl in *; lia.
Defined.

Lemma pair_code_decodes : is_uniquely_decodable (codewords pair_code).
Proof.
  apply prefix_code_decodes; [simpl; lia|]. split.
  - repeat constructor; simpl; intuition discriminate.
  - intros w rest chosen longer. simpl in chosen, longer. intuition subst; simpl in *; congruence.
Qed.

Example kraft_mcmillan_instance := kraft_mcmillan pair_code pair_code_decodes.

Lemma pair_code_is_close : code_distance pair_code [1; 3 / 2] <= 1 / 2.
Proof.
  apply Rmult_le_compat_r; [lra|]. simpl. repeat apply Rmax_lub; try apply Rabs_le; lra.
Qed.

Example kraft_converse_bound_instance :=
  kraft_converse_bound pair_code [1; 3 / 2] (1 / 2) eq_refl pair_code_is_close pair_code_decodes.

Definition whole_lengths : length_function :=
  Build_length_function 2 (codeword_lengths pair_code) ltac:(simpl; lia).

Lemma whole_lengths_are_integers :
  all_of (over (letter_lengths whole_lengths) (fun l => IZR (Int_part l) = l)).
Proof. apply all_of_over, each_over. intros w _. now rewrite Int_part_INR, <- INR_IZR_INZ. Qed.

Example kraft_code_exists_instance :=
  kraft_code_exists whole_lengths (fun _ => conj whole_lengths_are_integers (proj2 kraft_mcmillan_instance)).

Definition uneven_lengths : length_function := Build_length_function 2 [1; 3 / 2] ltac:(simpl; lia).

Example kraft_extendable_instance := kraft_extendable uneven_lengths 2 (1 / 2) ltac:(lia).

(* The premises of both of its directions hold there. *)
Example uneven_lengths_have_a_code : has_block_code [1; 3 / 2] 2 2 (1 / 2).
Proof. apply rounded_code; [simpl; lia | apply uneven_lengths_fit | simpl; lra]. Qed.
